package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;
import static dev.verbatim.verbs.VerbsException.Reason.OUT_OF_RESOURCES;

import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transport;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;

/** Queues that fill up, and sizes beyond what a queue pair or a device allows. */
final class CapacityCases {
    private static final String FULL = "full";

    /** A granted depth counts the largest requests. On the E810, up to so many small ones fit in the room of each. */
    private static final int MOST_PER_SLOT = 8;

    private CapacityCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : Transport.values()) {
            addGrants(cases, transport);
            addSendSlots(cases, transport);
        }
        addBatches(cases);
        addCreation(cases);
    }

    private static void addGrants(Catalog cases, Transport transport) {
        cases.on(
                Setup.of(transport).a(spec -> spec.inlineBytes(32)).inReset(),
                "limit_granted_caps",
                MANUAL_PAGE,
                (rig, a, _) -> {
                    QueuePairCapacity granted = a.qp.capacity();
                    rig.expect(
                            granted + " covers what was asked for",
                            Math.min(granted.sendDepth(), granted.receiveDepth()) >= End.DEPTH
                                    && Math.min(granted.sendScatterEntries(), granted.receiveScatterEntries()) >= 2,
                            true);
                    rig.expect("the inline bytes granted", Math.min(granted.inlineBytes(), 32), 32);
                    rig.expect(
                            "the completion queue is deep enough", a.sends.queue.depth() >= End.COMPLETION_DEPTH, true);
                });
        cases.on(transport, "limit_rq_full", SOFT_ROCE, (rig, a, b) -> {
            expectFillsAt(rig, b.qp.capacity().receiveDepth(), id -> b.qp.postReceive(100L + id, b.region, 0, 128));
            a.post(1, SEND);
            b.receives.success(101);
            b.receive(999);
        });
        cases.on(transport, "limit_send_sges", CONTRACT, (rig, a, _) -> {
            a.add(7, SEND, 8);
            SendBatch tooMany = a.start(8, SEND);
            for (int entry = 0; entry <= a.qp.capacity().sendScatterEntries(); entry++) {
                tooMany.buffer(a.region, entry, 1);
            }
            rig.expect("the post", a.tryPost(tooMany), "IllegalArgumentException");
            a.expectDelivers(1);
        });
        cases.on(transport, "limit_recv_sges", CONTRACT, (rig, a, b) -> {
            ReceiveBatch tooMany = rig.domain().newReceiveBatch(2).receive(107).receive(108);
            for (int entry = 0; entry <= b.qp.capacity().receiveScatterEntries(); entry++) {
                tooMany.buffer(b.region, entry, 1);
            }
            rig.expectThrows(IllegalArgumentException.class, "the post", () -> b.qp.post(tooMany));
            a.expectDelivers(1);
        });
    }

    /** Expects posts to be taken up to the granted depth at least, and to be refused in the end. */
    static void expectFillsAt(Rig rig, int depth, IntPredicate post) {
        int taken = fill(depth, post);
        rig.expect(taken + " posts fill a queue of " + depth, taken >= depth && taken <= MOST_PER_SLOT * depth, true);
    }

    private static int fill(int depth, IntPredicate post) {
        int taken = 0;
        while (taken <= MOST_PER_SLOT * depth && post.test(taken + 1)) {
            taken++;
        }
        return taken;
    }

    private static void addSendSlots(Catalog cases, Transport transport) {
        // Nothing can answer these, and they need no receive.
        Operation operation = transport == UD ? SEND : WRITE;
        cases.on(transport, "limit_sq_unsignaled_only", RECOLLECTION, (rig, a, _) -> {
            fillAndLetFinish(rig, a, operation, UNSIGNALED);
            rig.expect("a post with every slot unpolled", offer(a, operation), FULL);
        });
        cases.on(transport, "limit_sq_never_polled", RECOLLECTION, (rig, a, _) -> {
            fillAndLetFinish(rig, a, operation, SIGNALED);
            rig.expect("a post with every slot unpolled", offer(a, operation), FULL);
            a.sends.success(1);
            rig.expect("a post after one poll", offer(a, operation), ACCEPTED);
        });
        cases.on(transport, "later_completion_frees_unsignaled_slots", RECOLLECTION, (_, a, _) -> {
            int depth = a.qp.capacity().sendDepth();
            for (int round = 1; round <= 3; round++) {
                for (int slot = 1; slot < depth; slot++) {
                    a.start(0, operation);
                }
                a.post(a.add(round, operation));
                a.sends.success(round);
            }
        });
    }

    private static void fillAndLetFinish(Rig rig, End a, Operation operation, SendFlags flags) {
        int depth = a.qp.capacity().sendDepth();
        int taken = fill(
                depth,
                id -> a.qp.post(a.start(id, operation).buffer(a.region, 0, 8).flags(flags)) == 1);
        a.batch.clear();
        rig.expect(taken + " posts fit in a queue of " + depth, taken >= depth, true);
        rig.pause();
    }

    private static String offer(End a, Operation operation) {
        int taken = a.qp.post(a.add(99, operation));
        a.batch.clear();
        return taken == 0 ? FULL : ACCEPTED;
    }

    private static void addBatches(Catalog cases) {
        cases.on(
                Setup.of(RC).path(path -> path.ackTimeoutCode(0)).inReset(),
                "limit_sq_full",
                SOFT_ROCE,
                (rig, a, b) -> {
                    a.connect();
                    b.qp.initialize();
                    RemoteRegion target = b.region.remote();
                    expectFillsAt(
                            rig,
                            a.qp.capacity().sendDepth(),
                            id -> a.qp.postWrite(id, a.region, 0, 8, target, 0, SIGNALED));
                    a.expectState(RTS);
                });
        cases.on(RC, "send_batch_larger_than_the_queue", MANUAL_PAGE, (rig, a, b) -> {
            int count = MOST_PER_SLOT * a.qp.capacity().sendDepth() + 3;
            SendBatch writes = rig.domain().newSendBatch(count);
            for (int id = 1; id <= count; id++) {
                writes.write(id, b.region.remote(), 0).buffer(a.region, 0, 8).flags(SIGNALED);
            }
            int taken = a.qp.post(writes);
            rig.expect(taken + " is a proper prefix", taken > 0 && taken < count, true);
            rig.expect("requests left", writes.size(), count - taken);
            for (int id = 1; id <= count; id++) {
                a.sends.success(id);
                a.qp.post(writes);
            }
            a.expectDelivers(count + 1L);
        });
        cases.on(RC, "receive_batch_larger_than_the_queue", MANUAL_PAGE, (rig, _, b) -> {
            int count = 2 * b.qp.capacity().receiveDepth() + 3;
            ReceiveBatch receives = rig.domain().newReceiveBatch(count);
            for (int id = 1; id <= count; id++) {
                receives.receive(id);
            }
            int taken = b.qp.post(receives);
            rig.expect(taken + " is a proper prefix", taken > 0 && taken < count, true);
            rig.expect("receives left", receives.size(), count - taken);
            b.moveTo(ERR);
            b.receives.expectEach(1, taken, WR_FLUSH_ERR);
            b.receives.expectNone();
        });
    }

    private static void addCreation(Catalog cases) {
        cases.add("device/limit_create/cq", CONTRACT, rig -> {
            for (int depth : List.of(0, rig.device.limits().completionDepth() + 1)) {
                rig.expectThrows(
                        IllegalArgumentException.class,
                        "creating",
                        () -> rig.own(rig.device.createCompletionQueue(depth)),
                        depth);
            }
        });
        addTooLarge(cases, "depth", (spec, limits) -> spec.sendDepth(limits.queueDepth() + 1));
        addTooLarge(cases, "sges", (spec, limits) -> spec.receiveScatterEntries(limits.scatterEntries() + 1));
        cases.add("device/limit_create/qp_inline", SOFT_ROCE, rig -> {
            QueuePairSpec spec = QueuePairSpec.reliable(rig.own(rig.device.createCompletionQueue(8)))
                    .inlineBytes(65_536);
            ProtectionDomain domain = rig.domain();
            // Only the device knows this limit.
            rig.expect(
                    "creating",
                    Rig.outcomeOf(() -> rig.own(domain.createQueuePair(spec))),
                    "IllegalArgumentException",
                    INVALID,
                    OUT_OF_RESOURCES);
        });
    }

    private static void addTooLarge(
            Catalog cases, String size, BiFunction<QueuePairSpec, DeviceLimits, QueuePairSpec> change) {
        cases.add("device/limit_create/qp_" + size, CONTRACT, rig -> {
            QueuePairSpec spec = change.apply(
                    QueuePairSpec.reliable(rig.own(rig.device.createCompletionQueue(8))), rig.device.limits());
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "creating",
                    () -> rig.own(rig.domain().createQueuePair(spec)));
        });
    }
}
