package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Regions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A channel's large sends. */
public final class OutgoingTransfers {
    private final Link link;
    private final Outbox outbox;
    private final Outcomes outcomes;
    private final Devices devices;
    private final Watches watches;
    private final BufferSegments bufferSegments;
    private final Deque<OutgoingTransfer> unannounced = new ArrayDeque<>(0);
    private final List<OutgoingTransfer> running = new ArrayList<>(0);
    private final Deque<OutgoingTransfer> spare = new ArrayDeque<>(0);

    public OutgoingTransfers(
            Link link,
            Outbox outbox,
            Outcomes outcomes,
            Devices devices,
            Watches watches,
            BufferSegments bufferSegments) {
        this.link = link;
        this.outbox = outbox;
        this.outcomes = outcomes;
        this.devices = devices;
        this.watches = watches;
        this.bufferSegments = bufferSegments;
    }

    public boolean hasRoom(boolean byEvent) {
        return outbox.backlog.hasRoom() && outcomes.admits(running.size(), byEvent);
    }

    public boolean isIdle() {
        return running.isEmpty();
    }

    /** Takes a message, for which there must be room. If the source cannot be read, it throws and nothing has changed. */
    public Operation start(
            int tag, SourceKind kind, Object source, long offset, long length, long id, boolean byEvent) {
        OutgoingTransfer transfer =
                spare.isEmpty() ? new OutgoingTransfer(this, link, devices, watches, bufferSegments) : spare.pop();
        transfer.prepare(tag, kind, source, offset, length);
        transfer.start(outbox.nextSequence(), id, byEvent);
        running.add(transfer);
        unannounced.add(transfer);
        outbox.reserveRts(length);
        if (link.inspector.isTracing()) {
            link.inspector.trace("started " + transfer);
        }
        return transfer;
    }

    /** Posts what waits in the outbox, with each RTS in its place. */
    public void drainOutbox() {
        while (outbox.drain() && unannounced.element().tryAnnounce(outbox)) {
            unannounced.remove();
        }
    }

    public void onDone(int sequence) {
        find(sequence).onDone();
    }

    public void onCts(int sequence, Regions destination) {
        find(sequence).onCts(destination);
    }

    public void onGrant(int sequence, long end) {
        find(sequence).onGrant(end);
    }

    public void advance() {
        int index = 0;
        while (index < running.size()) {
            if (running.get(index).advance()) {
                end(running.remove(index));
            } else {
                index++;
            }
        }
    }

    public void closeWindows() {
        running.forEach(OutgoingTransfer::closeWindows);
    }

    /** Ends every transfer, and returns how many had not left. The rails must have been destroyed. */
    public int endAll() {
        unannounced.clear();
        int dropped = 0;
        while (!running.isEmpty()) {
            dropped += end(running.removeFirst()) ? 0 : 1;
        }
        return dropped;
    }

    public List<String> describeRunning() {
        return running.stream().map(OutgoingTransfer::describeProgress).toList();
    }

    /** Notes that the user has learnt that no send is running, and so may reuse the sources before their events. */
    public void giveBackSources() {
        outcomes.giveBack(OutgoingTransfer.class);
    }

    void recycle(OutgoingTransfer transfer) {
        spare.push(transfer);
    }

    private boolean end(OutgoingTransfer transfer) {
        boolean left = transfer.hasLeft();
        if (left) {
            link.counters.count(transfer.path());
        }
        if (link.inspector.isTracing()) {
            link.inspector.trace(left ? "completed " + transfer + " by " + transfer.pathName() : "gave up " + transfer);
        }
        outcomes.end(transfer, left);
        transfer.release();
        return left;
    }

    private OutgoingTransfer find(int sequence) {
        for (int index = 0; index < running.size(); index++) {
            OutgoingTransfer transfer = running.get(index);
            if (transfer.sequence() == sequence) {
                return transfer;
            }
        }
        throw new ProtocolViolation("an answer about a message that is not being sent");
    }
}
