package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.credit.BufferDemand;
import dev.verbatim.fastpath.inbox.Inbox;
import dev.verbatim.fastpath.inbox.Packet;
import dev.verbatim.fastpath.link.Link;
import dev.verbatim.fastpath.memory.LandingArea;
import dev.verbatim.fastpath.rail.Rail;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.LargeRequest;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The large messages that are landing on a channel. */
public final class IncomingTransfers {
    private static final int MAX_RUNNING = 4;

    private final Link link;
    private final Inbox inbox;
    private final Function<LargeRequest, @Nullable MemorySegment> landing;
    private final List<IncomingTransfer> running = new ArrayList<>(0);
    private final Deque<IncomingTransfer> spare = new ArrayDeque<>(0);
    private boolean hasFragmentReceives;

    /** Creates the transfers of a channel whose user may choose a destination through {@code landing}. */
    public IncomingTransfers(Link link, Inbox inbox, Function<LargeRequest, @Nullable MemorySegment> landing) {
        this.link = link;
        this.inbox = inbox;
        this.landing = landing;
    }

    public boolean isIdle() {
        return running.isEmpty();
    }

    public void onFinish(Control.Finish finish, Rail rail) {
        find(finish.transfer()).onFinish(rail.index());
    }

    public void onFragment(int sequence, MemorySegment packet, int length) {
        find(sequence).onFragment(packet, length);
    }

    public void advance() {
        // Fragments cost no credit, so only one transfer at a time is granted any.
        boolean granting = false;
        int index = 0;
        while (index < running.size() || startNext()) {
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
        return running.stream().map(IncomingTransfer::describeProgress).toList();
    }

    public void closeWindows() {
        running.forEach(IncomingTransfer::closeWindows);
    }

    /** Ends every transfer, and returns whether all were whole. The rails must have been destroyed. */
    public boolean endAll() {
        boolean whole = true;
        while (!running.isEmpty()) {
            whole &= running.removeFirst().end();
        }
        return whole;
    }

    private boolean startNext() {
        Packet packet = running.size() < MAX_RUNNING ? inbox.startRequest() : null;
        if (packet == null) {
            return false;
        }
        long length = packet.request().length();
        MemorySegment chosen = landing.apply(packet.request());
        if (chosen != null && (chosen.byteSize() < length || chosen.isReadOnly())) {
            throw new IllegalArgumentException("the landing for a message of " + length + " bytes must be writable and"
                    + " at least as long, but has " + chosen.byteSize() + (chosen.isReadOnly() ? " read-only" : "")
                    + " bytes");
        }
        MemorySegment memory = chosen != null ? chosen : provide(packet);
        IncomingTransfer transfer = spare.isEmpty() ? new IncomingTransfer(link) : spare.pop();
        running.add(transfer);
        if (chosen != null && link.resources().host().checksHazards()) {
            packet.watch(link.resources().watches().landing(chosen, length, IncomingTransfer.describe(link, packet)));
        }
        transfer.start(packet, memory, chosen == null);
        return true;
    }

    private MemorySegment provide(Packet packet) {
        LandingArea.Block block =
                link.resources().landingArea().take(packet.request().length());
        packet.own(block);
        return block.memory();
    }

    /** If the pool cannot spare them, the sender's device retries more often, which is slow but safe. */
    private void provideFragmentReceives() {
        if (!hasFragmentReceives) {
            hasFragmentReceives = true;
            link.rails().getFirst().provideReceives(BufferDemand.FRAGMENTS);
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
