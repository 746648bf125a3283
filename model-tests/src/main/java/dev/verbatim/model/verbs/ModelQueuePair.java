package dev.verbatim.model.verbs;

import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RESET;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.QueuePairState.SQE;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/** A queue pair's state machine and receive queue. */
final class ModelQueuePair {
    // Further than any chain sends, so that a restarted sender is always ahead of what its peer expects.
    private static final int RESTART_GAP = 1 << 14;

    final End end;
    final ModelSide side;
    final Transport transport;
    final Set<Access> remoteAccess;
    final boolean shared;
    final Deque<ModelSide.Receive> receives;
    final QueuePairProbe probe;

    QueuePairState state = RESET;
    boolean destroyed;
    boolean reachedRts;

    // Sequence numbers count messages here, not packets: all that matters is whether the two ends agree.
    int firstSequence;
    int nextSequence;
    int expectedSequence;

    private final DeviationPolicy deviations;
    // Posts are checked against the last step that was asked for, not against what the device has done since.
    private QueuePairState lastStep = RESET;

    ModelQueuePair(End end, ModelSide side, VerbsAction.Create spec, QueuePairProbe probe, DeviationPolicy deviations) {
        this.end = end;
        this.side = side;
        this.transport = spec.transport();
        this.remoteAccess = spec.remoteAccess();
        this.shared = spec.sharedReceives();
        this.receives = shared ? side.sharedReceives : new ArrayDeque<>();
        this.probe = probe;
        this.deviations = deviations;
    }

    boolean takesSends() {
        return lastStep == RTS || lastStep == ERR;
    }

    boolean hears(ModelQueuePair sender) {
        return !destroyed
                && (state == RTR || state == RTS || state == SQE)
                && (transport != Transport.RC || expectedSequence == sender.nextSequence);
    }

    boolean canMoveTo(QueuePairState target) {
        return switch (target) {
            case RESET -> true;
            case INIT -> state == RESET || state == INIT;
            case RTR -> state == INIT;
            case RTS -> state == RTR || state == RTS || state == SQE;
            case ERR -> state != RESET;
            case SQD, SQE -> false;
        };
    }

    void moveTo(QueuePairState target, ModelQueuePair peer) {
        if (target == RESET) {
            firstSequence += RESTART_GAP;
            if (!shared) {
                receives.clear();
            }
        } else if (target == RTR) {
            expectedSequence = peer.firstSequence;
        } else if (target == RTS && state == RTR) {
            nextSequence = firstSequence;
        } else if (target == RTS && state == SQE) {
            deviations.reach(VerbsOutcome.RECOVERY_FROM_SQE);
        } else if (target == ERR) {
            fail();
        }
        state = target;
        lastStep = target;
        reachedRts = target == RTS || (reachedRts && target != RESET);
    }

    /** Goes to ERR, which flushes its own receives in order and leaves shared ones alone. */
    void fail() {
        state = ERR;
        while (!shared && !receives.isEmpty()) {
            Report flush = Report.failure(receives.remove().id(), CompletionStatus.WR_FLUSH_ERR);
            Expectations.expect(end + "'s receive", probe.awaitReceive(), flush);
            deviations.reach(VerbsOutcome.RECEIVE_FLUSHED);
        }
    }

    /** A failed request stops all of an RC queue pair, but only the send queue of the others. */
    void failSending() {
        if (transport == Transport.RC || deviations.excuses(Departure.NO_SQE_STATE)) {
            fail();
        } else {
            state = SQE;
        }
    }
}
