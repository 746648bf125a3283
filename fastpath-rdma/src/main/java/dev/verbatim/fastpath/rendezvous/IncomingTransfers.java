package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Landing;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Inbox;
import dev.verbatim.fastpath.eager.LandingArea;
import dev.verbatim.fastpath.eager.LandingLimit;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Packet;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Receives;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The large messages that are landing on a channel, and the one that waits for the endpoint's memory. */
public final class IncomingTransfers {
    private static final int MAX_RUNNING = 4;

    /** What is known of the peer's code, since a message began to wait. */
    private enum Peer {
        UNKNOWN,
        PROBED,
        POLLING
    }

    private final Link link;
    private final Inbox inbox;
    private final LandingArea area;
    private final Receives firstReceives;
    private final Devices devices;
    private final Watches watches;
    private final List<IncomingTransfer> running = new ArrayList<>(0);
    private final Deque<IncomingTransfer> spare = new ArrayDeque<>(0);
    private boolean hasFragmentReceives;
    private @Nullable Packet waiting;
    private Peer peer = Peer.UNKNOWN;

    /** Whether the last message in the endpoint's memory was offered to be read, but had to be copied. */
    private boolean readsFail;

    /** Creates the transfers of a channel. Fragments come through the receives of its first rail. */
    public IncomingTransfers(
            Link link, Inbox inbox, Receives firstReceives, LandingArea area, Devices devices, Watches watches) {
        this.link = link;
        this.inbox = inbox;
        this.firstReceives = firstReceives;
        this.area = area;
        this.devices = devices;
        this.watches = watches;
    }

    public boolean isIdle() {
        return running.isEmpty() && waiting == null;
    }

    /** Notes that the user wants this channel's next message, and will not take another channel's instead. */
    public void askForNext() {
        if (waiting != null && waiting.sequence == inbox.nextToDeliver()) {
            area.limit.askFor(waiting.share);
        }
    }

    /** Notes a packet. One of the user's proves no polling, but may have carried the answer to the probe. */
    public void heard(PacketType type) {
        if (peer == Peer.PROBED) {
            peer = type == PacketType.MESSAGES || type == PacketType.REQUEST ? Peer.UNKNOWN : Peer.POLLING;
        }
    }

    /** Notes that the peer has stopped polling, whatever it answered before. */
    public void probeUnanswered() {
        if (waiting != null && waiting.share.isWaiting()) {
            peer = Peer.PROBED;
            area.limit.setReady(waiting.share, isReady(waiting));
        }
    }

    /** Takes a tick of the scheduler, and returns whether a message has kept others from memory for too long. */
    public boolean overstays() {
        boolean overstays = false;
        for (int index = 0; index < running.size() && area.limit.isContended(); index++) {
            overstays |= running.get(index).overstays();
        }
        return overstays;
    }

    public void onFin(int sequence, int rail) {
        find(sequence).onFin(rail);
    }

    public void onFragment(int sequence, MemorySegment packet, int length) {
        find(sequence).onFragment(packet, length);
    }

    /** Carries the messages on. The user may choose where each new one lands. */
    public void advance(Channel channel, Landing landing) {
        // Fragments cost no credit, so only one transfer at a time is granted any.
        boolean granting = false;
        int index = 0;
        while (index < running.size() || startNext(channel, landing)) {
            IncomingTransfer transfer = running.get(index);
            if (transfer.advance()) {
                running.remove(index).end();
                spare.push(transfer);
                continue;
            }
            if (transfer.isCopied() && !granting) {
                granting = true;
                provideFragmentReceives();
                transfer.grant();
            }
            index++;
        }
    }

    public List<String> describeRunning() {
        List<String> lines = new ArrayList<>();
        running.forEach(transfer -> lines.add(transfer.describeProgress()));
        if (waiting != null) {
            lines.add(IncomingTransfer.describe(link, waiting) + " waits for "
                    + (area.limit.isContended() || !running.isEmpty() ? "memory" : "the peer to make progress"));
        }
        if (area.limit.isContended()) {
            lines.addFirst("large messages that wait for this endpoint's memory: "
                    + area.limit.waitingCount() + "; take those that have arrived, or raise "
                    + Setting.LANDING_LIMIT);
        }
        return lines;
    }

    public void closeWindows() {
        running.forEach(IncomingTransfer::closeWindows);
    }

    /** Ends every transfer, and returns whether all were whole. The rails must have been destroyed. */
    public boolean endAll() {
        boolean whole = waiting == null;
        if (waiting != null) {
            area.limit.leave(waiting.share);
            waiting = null;
        }
        while (!running.isEmpty()) {
            whole &= running.removeFirst().end();
        }
        return whole;
    }

    private boolean startNext(Channel channel, Landing landing) {
        if (waiting != null) {
            return startIfAdmitted(waiting);
        }
        Packet packet = running.size() < MAX_RUNNING ? inbox.startRequest() : null;
        if (packet == null) {
            return false;
        }
        long length = packet.request().length();
        MemorySegment chosen;
        try {
            chosen = landing.choose(channel, packet.request().tag(), length);
        } catch (Throwable thrown) {
            throw new LandingFailure(thrown);
        }
        if (chosen == null) {
            return requestMemory(packet);
        }
        if (chosen.byteSize() < length || chosen.isReadOnly()) {
            throw new IllegalArgumentException("the landing for a message of " + length + " bytes must be writable and"
                    + " at least as long, but has " + chosen.byteSize() + (chosen.isReadOnly() ? " read-only" : "")
                    + " bytes");
        }
        IncomingTransfer transfer = addTransfer();
        if (devices.host.checksHazards()) {
            packet.destination = watches.landing(chosen, length, IncomingTransfer.describe(link, packet));
        }
        transfer.start(packet, chosen, false);
        return true;
    }

    private boolean requestMemory(Packet packet) {
        waiting = packet;
        peer = Peer.UNKNOWN;
        area.limit.request(packet, inbox);
        return startIfAdmitted(packet);
    }

    private boolean startIfAdmitted(Packet packet) {
        LandingLimit.Share share = packet.share;
        if (share.isWaiting() && isReady(packet)) {
            area.limit.setReady(share, true);
        } else if (share.isWaiting() && running.isEmpty() && peer == Peer.UNKNOWN) {
            peer = Peer.PROBED;
            link.control().keepalive();
        }
        if (share.isWaiting()) {
            return false;
        }
        LandingArea.Block block = area.take(packet.request().length());
        packet.landing = block;
        waiting = null;
        IncomingTransfer transfer = addTransfer();
        transfer.start(packet, block.memory(), true);
        readsFail = isOfferedToRead(packet) && transfer.isCopied();
        if (readsFail && share.isBeyond() && peer != Peer.POLLING) {
            running.removeLast().end();
            spare.push(transfer);
            packet.landing = null;
            area.limit.leave(share);
            area.release(block);
            return requestMemory(packet);
        }
        return true;
    }

    /** Only one message can be beyond the limit, so that must not be one whose sender is not there to send it. */
    private boolean isReady(Packet packet) {
        return running.isEmpty() && (peer == Peer.POLLING || (isOfferedToRead(packet) && !readsFail));
    }

    private static boolean isOfferedToRead(Packet packet) {
        return !packet.request().source().isEmpty();
    }

    private IncomingTransfer addTransfer() {
        running.add(spare.isEmpty() ? new IncomingTransfer(link, devices, area.limit) : spare.pop());
        return running.getLast();
    }

    /** If the pool cannot spare them, the sender's device retries more often, which is slow but safe. */
    private void provideFragmentReceives() {
        if (!hasFragmentReceives) {
            hasFragmentReceives = true;
            firstReceives.provide(Buffers.FRAGMENTS);
        }
    }

    private IncomingTransfer find(int sequence) {
        for (int index = 0; index < running.size(); index++) {
            IncomingTransfer transfer = running.get(index);
            if (transfer.sequence() == sequence) {
                return transfer;
            }
        }
        throw new ProtocolViolation("part of a message that is not being received");
    }
}
