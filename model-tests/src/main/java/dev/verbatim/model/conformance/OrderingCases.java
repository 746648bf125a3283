package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.COMPARE_SWAP;
import static dev.verbatim.model.conformance.Operation.FETCH_ADD;
import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.LOC_QP_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairAttribute.READS_INITIATED;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.FENCE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;

import dev.verbatim.verbs.SendFlags;
import java.util.List;
import java.util.stream.IntStream;

/** The order in which the requests of one queue take effect, and the limits on READs and atomics in flight. */
final class OrderingCases {
    private OrderingCases() {}

    static void addTo(Catalog cases) {
        for (Operation later : List.of(WRITE, SEND, COMPARE_SWAP)) {
            cases.on(RC, "fenced_after_read/" + later, RECOLLECTION, (_, a, b) -> {
                readThenChange(a, later, FENCE);
                a.memory
                        .gained(End.PAGE_BYTES, b.memory.original(0, 3000))
                        .undefined(0, later.bytes())
                        .expect();
            });
            cases.on(RC, "unfenced_after_read/" + later, RECOLLECTION, (rig, a, b) -> {
                readThenChange(a, later, UNSIGNALED);
                byte[] read = a.memory.current(End.PAGE_BYTES, 3000);
                byte[] before = b.memory.original(0, read.length);
                byte[] after = b.memory.current(0, read.length);
                rig.expect(
                        "each byte read is the old or the new one",
                        IntStream.range(0, read.length).allMatch(i -> read[i] == before[i] || read[i] == after[i]),
                        true);
            });
        }
        cases.on(RC, "fenced_send_carries_what_was_read", RECOLLECTION, (_, a, b) -> {
            b.receive(101, End.PAGE_BYTES, 3000);
            a.add(1, READ, 3000);
            a.post(a.add(2, SEND, 3000).flags(FENCE));
            b.receives.success(101);
            b.memory.gained(End.PAGE_BYTES, b.memory.original(0, 3000)).expect();
        });
        cases.on(RC, "read_sees_earlier_write", RECOLLECTION, (_, a, _) -> {
            a.add(1, WRITE, 3000);
            a.post(a.start(2, READ).buffer(a.region, End.PAGE_BYTES, 3000).flags(SIGNALED));
            a.sends.expectEach(1, 2, SUCCESS);
            a.memory.gained(End.PAGE_BYTES, a.memory.original(0, 3000)).expect();
        });
        cases.on(RC, "completions_keep_posting_order", RECOLLECTION, (_, a, b) -> {
            b.receive(101, 0, 64);
            a.start(1, READ).buffer(a.region, End.PAGE_BYTES, End.PAGE_BYTES).flags(SIGNALED);
            a.add(2, WRITE, 0);
            a.add(3, SEND);
            a.post(a.add(4, READ, 0));
            a.sends.expectEach(1, 4, SUCCESS);
        });
        for (Operation operation : List.of(READ, FETCH_ADD)) {
            addReadDepths(cases, operation);
        }
    }

    private static void readThenChange(End a, Operation later, SendFlags flags) {
        a.peer().prepareFor(later);
        a.start(1, READ).buffer(a.region, End.PAGE_BYTES, 3000).flags(SIGNALED);
        a.post(a.add(2, later).flags(flags));
        a.sends.expectEach(1, 2, SUCCESS);
    }

    private static void addReadDepths(Catalog cases, Operation operation) {
        Setup unconnected = Setup.of(RC).inReset();
        cases.on(unconnected, "more_than_max_rd_atomic_wait/" + operation, MANUAL_PAGE, (_, a, _) -> {
            connectWithDepths(a, 1, 1);
            postSeveral(a, operation);
            a.sends.expectEach(1, End.DEPTH, SUCCESS);
        });
        // Whether they are in flight together depends on timing, so all may succeed.
        cases.on(unconnected, "more_than_max_dest_rd_atomic/" + operation, RECOLLECTION, (rig, a, b) -> {
            connectWithDepths(a, Math.min(End.DEPTH, rig.device.limits().readsInitiated()), 1);
            postSeveral(a, operation);
            b.expectState(a.sends.expectSuccessesUntil(REM_INV_REQ_ERR, End.DEPTH) == End.DEPTH ? RTS : ERR);
        });
        // A driver may carry out a depth of 0 by withdrawing the right.
        cases.on(unconnected, "access_no_dest_rd_atomic/" + operation, SOFT_ROCE, (_, a, _) -> {
            connectWithDepths(a, 1, 0);
            a.post(1, operation);
            a.sends.take(1, REM_INV_REQ_ERR, REM_ACCESS_ERR);
            RemoteAccessCases.expectBothFailedUntouched(a);
        });
        // Devices refuse, fail, hold or run it. Whichever they do, it must not be lost.
        cases.on(unconnected, "access_no_rd_atomic/" + operation, SOFT_ROCE, (rig, a, _) -> {
            connectWithDepths(a, 0, 1);
            String posted = a.tryPost(a.add(1, operation));
            rig.expect("the post", posted, ACCEPTED, INVALID);
            rig.pause();
            a.moveTo(ERR);
            if (posted.equals(ACCEPTED)) {
                a.sends.expect(1, WR_FLUSH_ERR, LOC_QP_OP_ERR, SUCCESS);
            }
            a.sends.expectNone();
        });
    }

    private static void connectWithDepths(End a, int initiated, int served) {
        a.steps().change(RTS, step -> step.with(READS_INITIATED, initiated)).climbTo(RTS);
        a.peer().steps().change(RTR, step -> step.with(READS_SERVED, served)).climbTo(RTS);
    }

    private static void postSeveral(End a, Operation operation) {
        for (int id = 1; id <= End.DEPTH; id++) {
            a.start(id, operation).buffer(a.region, 64L * id, operation.bytes()).flags(SIGNALED);
        }
        a.post(a.batch);
    }
}
