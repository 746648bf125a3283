package dev.verbatim.model.verbs;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectAmong;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/**
 * An RC queue pair of a {@link DamageChain} from one connection to the next. Each request must complete once and in order.
 * The first failure needs a cause, all behind it are flushed, and what succeeds has moved the right bytes.
 */
final class Lane {
    static final int DEPTH = 8;

    /** Holds all that a device may grant for that depth. */
    static final int COMPLETION_DEPTH = 256;

    /** A request. Its receive, if it has one, has the next id. */
    private static final class Posted {
        final long id;
        final DamageAction.Transfer transfer;
        final DamageHost.Cell local;
        final DamageHost.Cell remote;
        final long nanos;

        /** Whether either end was known to have failed when it was posted, so that it can have no effect. */
        final boolean doomed;

        boolean succeeded;
        boolean received;

        Posted(long id, DamageAction.Transfer transfer, Lane from, Lane to) {
            this.id = id;
            this.transfer = transfer;
            this.local = from.damageHost.newCell(transfer.length());
            this.remote = to.damageHost.newCell(transfer.length());
            this.nanos = from.damageHost.host.nanoTime();
            this.doomed = from.isDown() || to.isDown();
        }

        boolean usesReceive() {
            return transfer.opcode() == Opcode.SEND || transfer.immediate();
        }

        @Override
        public String toString() {
            return "request " + id + " (" + transfer + ")";
        }
    }

    final DamageHost damageHost;
    final QueuePair queuePair;
    final CompletionQueue completions;
    boolean closed;

    /** Whether it was put into ERR from outside, and not by a request of its own. */
    boolean broken;

    private final Set<DamageOutcome> reached;
    private final long firstId;
    private final Deque<Posted> sends = new ArrayDeque<>();
    private final Deque<Posted> receives = new ArrayDeque<>();
    private final List<Posted> flushedReceives = new ArrayList<>();
    private final List<Posted> unseenStores = new ArrayList<>();
    private boolean sendFailed;

    Lane(
            DamageHost damageHost,
            QueuePair queuePair,
            CompletionQueue completions,
            long firstId,
            Set<DamageOutcome> reached) {
        this.damageHost = damageHost;
        this.queuePair = queuePair;
        this.completions = completions;
        this.firstId = firstId;
        this.reached = reached;
    }

    boolean isDown() {
        return closed || broken || sendFailed || damageHost.dead;
    }

    boolean hasSendsInFlight() {
        return !closed && !sends.isEmpty();
    }

    /** Returns whether a completion is owed. */
    boolean isWaiting() {
        return !damageHost.isMute()
                && (hasSendsInFlight()
                        || (!closed && !receives.isEmpty() && (isDown() || receives.element().succeeded)));
    }

    /** Posts a request under an id, and a receive under the next. */
    void post(long id, DamageAction.Transfer wish, boolean last, Lane peer) {
        int depth = queuePair.capacity().sendDepth();
        if (sends.size() == depth) {
            expect(
                    "a full send queue takes a request",
                    queuePair.postSend(id, damageHost.region, 0, 0, SendFlags.SIGNALED),
                    false);
            return;
        }
        Opcode opcode = wish.opcode().isAtomic() && !damageHost.device.supports(Capability.ATOMICS)
                ? Opcode.READ
                : wish.opcode();
        boolean receivable = peer.receives.size() < DEPTH;
        DamageAction.Transfer transfer = new DamageAction.Transfer(
                opcode == Opcode.SEND && !receivable ? Opcode.WRITE : opcode,
                wish.length(),
                wish.immediate() && receivable,
                wish.signaled() || last || sends.size() == depth - 1);
        Posted posted = new Posted(id, transfer, this, peer);
        if (posted.usesReceive() && !peer.closed) {
            int room = transfer.opcode() == Opcode.SEND ? transfer.length() : 0;
            expect(
                    "a receive is taken",
                    peer.queuePair.postReceive(id + 1, peer.damageHost.region, posted.remote.offset, room),
                    true);
            peer.receives.add(posted);
        }
        if (!posted.doomed) {
            foresee(posted);
        }
        expect(List.of(posted, "is taken"), post(posted, peer.damageHost.region.remote()), true);
        sends.add(posted);
    }

    /**
     * Checks a completion.
     *
     * @param outageEndNanos when the latest outage has ended, at the latest
     */
    void complete(Report report, Lane peer, long outageEndNanos) {
        if (report.id() < firstId) {
            // A receive from before a reset, which was flushed just then.
            expect("the status of a request from before a reset", report.status(), WR_FLUSH_ERR);
        } else if (!receives.isEmpty() && receives.element().id + 1 == report.id()) {
            completeReceive(receives.remove(), report);
        } else {
            while (!sends.isEmpty()
                    && sends.element().id != report.id()
                    && !sends.element().transfer.signaled()) {
                succeed(sends.remove(), outageEndNanos);
            }
            expect("the next request to complete", report.id(), sends.isEmpty() ? "none" : sends.element().id);
            completeSend(sends.remove(), report, peer, outageEndNanos);
        }
    }

    /** Checks what must hold once no completion is owed. */
    void checkSettled() {
        if (damageHost.isMute()) {
            expect(
                    "a query of a mute device",
                    DeviationPolicy.outcomeOf(queuePair::state),
                    VerbsException.Reason.DEVICE_FAILED.name());
        } else {
            expect("a queue pair's state", queuePair.state(), isDown() ? QueuePairState.ERR : QueuePairState.RTS);
        }
        for (Posted posted : flushedReceives) {
            expect(
                    List.of("the receive of", posted, "was flushed without cause, or yet its send succeeded"),
                    !isDown() || posted.succeeded,
                    false);
        }
    }

    void close() {
        if (hasSendsInFlight()) {
            reached.add(DamageOutcome.CLOSED_WITH_WORK_IN_FLIGHT);
        }
        closed = true;
        queuePair.close();
        completions.close();
    }

    private static void foresee(Posted posted) {
        switch (posted.transfer.opcode()) {
            case READ -> posted.local.mayBecome(posted.remote.initial());
            case FETCH_ADD, COMPARE_SWAP -> {
                // Twice would show, for a swap too: the second would return the new word.
                posted.local.mayBecome(posted.remote.initialWord());
                posted.remote.mayBecome(posted.remote.initialWord() + posted.id);
            }
            default -> posted.remote.mayBecome(posted.local.initial());
        }
    }

    private boolean post(Posted posted, RemoteRegion remote) {
        long id = posted.id;
        MemoryRegion region = damageHost.region;
        int from = posted.local.offset;
        int to = posted.remote.offset;
        int bytes = posted.transfer.length();
        boolean immediate = posted.transfer.immediate();
        SendFlags flags = posted.transfer.signaled() ? SendFlags.SIGNALED : SendFlags.UNSIGNALED;
        long word = posted.remote.initialWord();
        return switch (posted.transfer.opcode()) {
            case SEND ->
                immediate
                        ? queuePair.postSendWithImmediate(id, region, from, bytes, (int) id, flags)
                        : queuePair.postSend(id, region, from, bytes, flags);
            case WRITE ->
                immediate
                        ? queuePair.postWriteWithImmediate(id, region, from, bytes, remote, to, (int) id, flags)
                        : queuePair.postWrite(id, region, from, bytes, remote, to, flags);
            case READ -> queuePair.postRead(id, region, from, bytes, remote, to, flags);
            case FETCH_ADD -> queuePair.postFetchAdd(id, region, from, remote, to, id, flags);
            default -> queuePair.postCompareSwap(id, region, from, remote, to, word, word + id, flags);
        };
    }

    private void completeSend(Posted posted, Report report, Lane peer, long outageEndNanos) {
        Opcode opcode = posted.transfer.opcode();
        if (report.status() == SUCCESS) {
            expect(posted, report, Report.success(posted.id, opcode, opcode.fetches() ? posted.transfer.length() : 0));
            expect(List.of(posted, "is signalled"), posted.transfer.signaled(), true);
            succeed(posted, outageEndNanos);
            return;
        }
        Set<CompletionStatus> legal = EnumSet.noneOf(CompletionStatus.class);
        if (isDown()) {
            legal.add(WR_FLUSH_ERR);
        }
        if (!sendFailed && (peer.isDown() || peer.hasJustFailed() || posted.nanos < outageEndNanos)) {
            legal.add(RETRY_EXC_ERR);
        }
        expectAmong(posted, report.status(), legal);
        sendFailed = true;
        if (report.status() == RETRY_EXC_ERR) {
            reached.add(DamageOutcome.RETRIES_RAN_OUT);
        }
        if (posted.received) {
            reached.add(DamageOutcome.DELIVERED_YET_REPORTED_FAILED);
        }
    }

    /** Asks the device, since damage can strike after the events were last taken. */
    private boolean hasJustFailed() {
        try {
            return queuePair.state() == QueuePairState.ERR;
        } catch (VerbsException failure) {
            if (failure.reason() != VerbsException.Reason.DEVICE_FAILED) {
                throw failure;
            }
            return true;
        }
    }

    private void succeed(Posted posted, long outageEndNanos) {
        expect(List.of(posted, "succeeds behind a failure"), sendFailed || posted.doomed, false);
        posted.succeeded = true;
        posted.local.expectDone(posted);
        // The peer's processor sees the bytes once it has polled a receive, or a later READ has pushed them there.
        if (posted.transfer.opcode() == Opcode.READ) {
            posted.remote.expectDone(posted);
            if (posted.transfer.length() > 0) {
                unseenStores.forEach(earlier -> earlier.remote.expectDone(earlier));
                unseenStores.clear();
            }
        } else if (posted.transfer.opcode() != Opcode.SEND) {
            posted.remote.mustBecome();
            unseenStores.add(posted);
        }
        if (posted.nanos < outageEndNanos) {
            reached.add(DamageOutcome.OUTAGE_RIDDEN_OUT);
        }
    }

    private void completeReceive(Posted posted, Report report) {
        if (report.status() != SUCCESS || posted.doomed || !flushedReceives.isEmpty()) {
            expect(List.of("the receive of", posted), report.status(), WR_FLUSH_ERR);
            flushedReceives.add(posted);
            return;
        }
        DamageAction.Transfer transfer = posted.transfer;
        Opcode opcode = transfer.opcode() == Opcode.SEND ? Opcode.RECEIVE : Opcode.RECEIVE_WRITE;
        OptionalInt immediate = transfer.immediate() ? OptionalInt.of((int) posted.id) : OptionalInt.empty();
        expect(
                List.of("the receive of", posted),
                report,
                new Report(report.id(), SUCCESS, opcode, transfer.length(), immediate, false));
        posted.received = true;
        posted.remote.expectDone(posted);
    }
}
