package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.AsyncEvent.Kind.QP_ACCESS_ERR;
import static dev.verbatim.verbs.AsyncEvent.Kind.QP_LAST_WQE_REACHED;
import static dev.verbatim.verbs.AsyncEvent.Kind.SRQ_LIMIT_REACHED;
import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Transport;
import java.util.List;

/** Shared receive queues. */
final class SharedQueueCases {
    private SharedQueueCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : List.of(RC, UD)) {
            Setup shared = Setup.of(transport).withSharedQueue();
            for (Operation operation : Operation.of(transport, Operation::usesReceive)) {
                cases.on(shared, "srq_receives/" + operation, MANUAL_PAGE, (rig, a, b) -> {
                    b.receive(101);
                    a.post(1, operation);
                    TransferCases.expectTransfer(rig, a, operation, operation.bytes());
                });
            }
            addSharing(cases, shared);
        }
        addFailures(cases, Setup.of(RC).withSharedQueue());
        addLimits(cases);
    }

    private static void addSharing(Catalog cases, Setup shared) {
        cases.on(shared, "srq_serves_several_queue_pairs", MANUAL_PAGE, (rig, a, _) -> {
            End other = shared.build(rig);
            a.expectDelivers(1);
            other.expectDelivers(2);
            a.expectDelivers(3);
        });
        cases.on(shared, "srq_limit_event", MANUAL_PAGE, (rig, a, b) -> {
            SharedReceiveQueue queue = rig.sharedQueue();
            for (int id = 1; id <= 4; id++) {
                b.receive(100L + id, 200L * id, 200);
            }
            queue.armLimit(3);
            rig.expect("the armed limit", queue.limit(), 3);
            for (int id = 1; id <= 3; id++) {
                a.post(id, SEND);
                b.receives.success(100L + id);
                rig.pause();
                rig.eventually(
                        "events with " + (4 - id) + " left",
                        () -> rig.eventCount(SRQ_LIMIT_REACHED, queue),
                        id == 1 ? 0 : 1);
            }
            rig.expect("the limit afterwards", queue.limit(), 0);
        });
        cases.on(shared, "srq_last_wqe", SOFT_ROCE, (rig, _, b) -> {
            End other = shared.build(rig);
            b.receive(101);
            b.moveTo(ERR);
            rig.expectEvent(QP_LAST_WQE_REACHED, b.qp);
            b.receives.expectNone();
            other.post(1, SEND);
            other.peer().receives.expect(101, SUCCESS);
        });
    }

    private static void addFailures(Catalog cases, Setup shared) {
        cases.on(shared, "srq_bad_rkey", RECOLLECTION, (rig, a, b) -> {
            b.receive(101);
            a.post(a.add(1, WRITE, a.peerWithBadKey()));
            a.sends.expect(1, REM_ACCESS_ERR);
            rig.expectEvent(QP_LAST_WQE_REACHED, b.qp);
            rig.expectEvent(QP_ACCESS_ERR, b.qp);
            b.receives.expectNone();
        });
        cases.on(shared, "srq_recv_too_small", RECOLLECTION, (rig, a, b) -> {
            b.receive(101, 0, 64);
            b.receive(102, 64, 64);
            a.post(a.add(1, SEND, 65));
            a.sends.expect(1, REM_INV_REQ_ERR);
            b.receives.expect(101, LOC_LEN_ERR);
            rig.expectEvent(QP_LAST_WQE_REACHED, b.qp);
            b.receives.expectNone();
        });
        cases.on(shared.path(path -> path.rnrRetryCount(0)), "srq_empty", RECOLLECTION, (_, a, b) -> {
            a.post(1, SEND);
            a.sends.expect(1, RNR_RETRY_EXC_ERR);
            b.expectState(RTS);
        });
        cases.on(shared, "srq_replaces_the_own_queue", CONTRACT, (rig, _, b) -> {
            rig.expect("the own queue's depth", b.qp.capacity().receiveDepth(), 0);
            rig.expectThrows(IllegalStateException.class, "posting to it", () -> b.qp.postReceive(101), "shared");
        });
        cases.on(shared, "srq_limit_disarmed", RECOLLECTION, (rig, a, b) -> {
            b.receive(101);
            rig.sharedQueue().armLimit(1);
            rig.sharedQueue().armLimit(0);
            a.post(1, SEND);
            b.receives.success(101);
            rig.pause();
            rig.expect("events", rig.eventCount(SRQ_LIMIT_REACHED, rig.sharedQueue()), 0);
        });
    }

    private static void addLimits(Catalog cases) {
        cases.add("srq/full", MANUAL_PAGE, rig -> {
            SharedReceiveQueue queue = rig.sharedQueue();
            rig.expect("it is as deep as asked", queue.depth() >= End.DEPTH, true);
            CapacityCases.expectFillsAt(rig, queue.depth(), queue::postReceive);
        });
        cases.add("srq/limit_out_of_range", CONTRACT, rig -> {
            SharedReceiveQueue queue = rig.sharedQueue();
            for (int limit : List.of(-1, queue.depth() + 1)) {
                rig.expectThrows(IllegalArgumentException.class, "arming", () -> queue.armLimit(limit), limit);
            }
        });
        cases.add("srq/too_large", CONTRACT, rig -> {
            rig.require(Capability.SHARED_RECEIVE_QUEUES);
            int depth = rig.device.limits().sharedQueueDepth() + 1;
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "creating",
                    () -> rig.own(rig.domain().createSharedReceiveQueue(depth, 1)),
                    depth);
        });
    }
}
