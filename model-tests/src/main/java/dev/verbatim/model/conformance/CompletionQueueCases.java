package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.verbs.AsyncEvent.Kind.CQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.VerbsException.Reason.DEVICE_FAILED;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Polling, sharing and overrunning a completion queue. */
final class CompletionQueueCases {
    private CompletionQueueCases() {}

    static void addTo(Catalog cases) {
        Setup pair = Setup.of(RC);
        cases.add("cq/poll_respects_its_limit", MANUAL_PAGE, pair, (rig, _, b) -> {
            flushReceives(rig, b, 5);
            List<Long> ids = new ArrayList<>();
            for (int limit : List.of(0, 2, 1)) {
                rig.expect("completions polled", b.receives.queue.poll(limit, done -> ids.add(done.id())), limit);
            }
            rig.expect("their ids", ids, List.of(1, 2, 3));
            b.receives.expectEach(4, 5, WR_FLUSH_ERR);
        });
        cases.add("cq/throwing_handler_loses_nothing", CONTRACT, pair, (rig, _, b) -> {
            flushReceives(rig, b, 4);
            rig.expect(
                    "the poll",
                    Rig.outcomeOf(() -> b.receives.queue.poll(16, Completion::throwIfFailed)),
                    VerbsException.Reason.WORK_FAILED);
            b.receives.expectEach(2, 4, WR_FLUSH_ERR);
        });
        cases.add("cq/handler_may_poll_and_post", CONTRACT, pair, (rig, a, b) -> {
            flushReceives(rig, b, 2);
            b.receives.inspect(outer -> {
                b.receives.expect(2, WR_FLUSH_ERR);
                a.receive(101);
                rig.expect("the outer completion's id", outer.id(), 1);
            });
        });
        cases.add("cq/shared_by_several_queues", RECOLLECTION, CompletionQueueCases::sharedBySeveralQueues);
        cases.add("cq/cq_overrun", MANUAL_PAGE, pair, (rig, a, _) -> {
            expectOverrunEndsTheQueue(rig);
            a.expectDelivers(1);
        });
        cases.add("cq/holds_its_whole_depth", MANUAL_PAGE, rig -> {
            CompletionQueue queue = rig.own(rig.device.createCompletionQueue(4));
            fillWithWrites(rig, queue, queue.depth());
            rig.pause();
            List<Long> ids = new ArrayList<>();
            rig.eventually(
                    "completions polled",
                    () -> {
                        queue.poll(16, done -> ids.add(done.id()));
                        return ids.size();
                    },
                    queue.depth());
            rig.expect("overruns", rig.eventCount(CQ_ERR, queue), 0);
        });
    }

    private static void flushReceives(Rig rig, End b, int count) {
        for (int id = 1; id <= count; id++) {
            b.qp.postReceive(id);
        }
        b.moveTo(ERR);
        rig.pause();
    }

    /** The queues' completions may interleave in any way, but each queue keeps its own order. */
    private static void sharedBySeveralQueues(Rig rig) {
        CompletionQueue shared = rig.own(rig.device.createCompletionQueue(16));
        UnaryOperator<QueuePairSpec> onShared = spec ->
                QueuePairSpec.reliable(shared).sendDepth(4).receiveDepth(4).path(spec.path());
        End a = Setup.of(RC).a(onShared).b(onShared).build(rig);
        for (int id = 1; id <= 3; id++) {
            a.peer().qp.postReceive(100L + id);
            a.post(a.add(id, SEND, 0));
        }
        Map<Integer, List<Long>> ids = new TreeMap<>();
        rig.eventually(
                "ids by queue pair",
                () -> {
                    shared.poll(
                            16,
                            done -> ids.computeIfAbsent(done.queuePairNumber(), _ -> new ArrayList<>())
                                    .add(done.id()));
                    return ids.get(a.qp.number()) + " and "
                            + ids.get(a.peer().qp.number());
                },
                "[1, 2, 3] and [101, 102, 103]");
    }

    /** Polls may throw, or hand out what the queue held. Either way nothing more enters it. */
    private static void expectOverrunEndsTheQueue(Rig rig) {
        CompletionQueue small = rig.own(rig.device.createCompletionQueue(2));
        End bystander = sendingTo(rig, small, 1);
        int count = 2 * small.depth() + 2;
        fillWithWrites(rig, small, count);
        rig.expectEvent(CQ_ERR, small);
        rig.pause();
        rig.expect(
                "polling it", Rig.outcomeOf(() -> small.poll(count, _ -> {})), DEVICE_FAILED, OutcomeChecker.ACCEPTED);
        bystander.post(1, Operation.WRITE);
        rig.pause();
        List<Object> later = new ArrayList<>();
        rig.expect(
                "polling it again",
                Rig.outcomeOf(() -> small.poll(count, done -> {
                    if (done.queuePairNumber() == bystander.qp.number()) {
                        later.add(done.status());
                    }
                })),
                DEVICE_FAILED,
                OutcomeChecker.ACCEPTED);
        // Some drivers make up flushes for a queue pair that the overrun has failed.
        rig.expect(
                "a later completion",
                later.isEmpty() ? OutcomeChecker.NOTHING : later.getFirst(),
                OutcomeChecker.NOTHING,
                WR_FLUSH_ERR);
    }

    private static End sendingTo(Rig rig, CompletionQueue queue, int depth) {
        return Setup.of(RC)
                .a(spec -> QueuePairSpec.reliable(queue).sendDepth(depth).path(spec.path()))
                .build(rig);
    }

    private static void fillWithWrites(Rig rig, CompletionQueue queue, int count) {
        End a = sendingTo(rig, queue, count);
        SendBatch writes = rig.domain().newSendBatch(count);
        for (int id = 1; id <= count; id++) {
            writes.write(id, a.peer().region.remote(), 0).flags(SIGNALED);
        }
        a.post(writes);
    }
}
