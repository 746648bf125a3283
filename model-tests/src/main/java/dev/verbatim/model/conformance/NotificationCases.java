package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.verbs.AsyncEvent.Kind.QP_LAST_WQE_REACHED;
import static dev.verbatim.verbs.AsyncEvent.Kind.SRQ_LIMIT_REACHED;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.SendFlags.SOLICITED;
import static dev.verbatim.verbs.Transport.RC;
import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transport;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Arming completion queues, and sleeping on their channel or on the device's events. */
final class NotificationCases {
    private static final Setup PAIR = Setup.of(RC).withChannel();

    private NotificationCases() {}

    static void addTo(Catalog cases) {
        addArming(cases);
        for (Transport transport : Transport.values()) {
            for (Operation operation : Operation.of(transport, Operation::usesReceive)) {
                cases.on(
                        Setup.of(transport).withChannel(),
                        "notify_solicited_only/" + operation,
                        MANUAL_PAGE,
                        (rig, a, b) -> {
                            b.receives.queue.armSolicited();
                            a.expectDelivers(1);
                            expectNoEvent(rig);
                            b.receive(102);
                            a.post(a.add(2, operation).flags(SOLICITED));
                            expectEvent(rig, b.receives);
                        });
            }
        }
        addFailures(cases);
        addVectors(cases);
        addWaits(cases);
    }

    private static void addArming(Catalog cases) {
        cases.add("channel/notify_once_per_arming", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            for (int round = 0; round < 2; round++) {
                b.receives.queue.arm();
                a.expectDelivers(1);
                expectEvent(rig, b.receives);
                a.expectDelivers(2);
                expectNoEvent(rig);
            }
        });
        cases.add("channel/notify_needs_arming", MANUAL_PAGE, PAIR, (rig, a, _) -> {
            a.expectDelivers(1);
            expectNoEvent(rig);
        });
        cases.add("channel/notify_armed_twice_fires_once", RECOLLECTION, PAIR, (rig, a, _) -> {
            a.sends.queue.arm();
            a.sends.queue.arm();
            a.expectDelivers(1);
            a.expectDelivers(2);
            expectEvent(rig, a.sends);
            expectNoEvent(rig);
        });
        cases.add("channel/notify_after_completion", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            b.receive(101);
            a.post(1, SEND);
            a.sends.success(1);
            rig.pause();
            b.receives.queue.arm();
            // The waiting completion may use up the arming, as on ConnectX. If it does not, the next one must.
            CompletionQueue early = rig.channel().await(rig.host.deadlineAfter(Rig.QUIET));
            b.receives.success(101);
            a.expectDelivers(2);
            if (early == null) {
                expectEvent(rig, b.receives);
            } else {
                rig.expect("the early event is its queue's", early.equals(b.receives.queue), true);
            }
            expectNoEvent(rig);
        });
        cases.add("channel/notify_any_overrides_solicited", RECOLLECTION, PAIR, (rig, a, b) -> {
            b.receives.queue.armSolicited();
            b.receives.queue.arm();
            a.expectDelivers(1);
            expectEvent(rig, b.receives);
        });
        cases.add("channel/notify_ignores_unsignaled", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            a.sends.queue.arm();
            b.receive(101);
            a.post(a.start(1, SEND));
            b.receives.success(101);
            expectNoEvent(rig);
        });
        cases.add("channel/each_queue_has_its_own_event", MANUAL_PAGE, PAIR, (rig, a, b) -> {
            a.sends.queue.arm();
            b.receives.queue.arm();
            a.expectDelivers(1);
            List<@Nullable CompletionQueue> woken = Arrays.asList(
                    rig.channel().await(rig.deadline()), rig.channel().await(rig.deadline()));
            rig.expect("both queues reported", woken.contains(a.sends.queue) && woken.contains(b.receives.queue), true);
        });
        cases.add("channel/queue_closes_with_an_event_pending", CONTRACT, PAIR, (rig, a, b) -> {
            b.receives.queue.arm();
            a.expectDelivers(1);
            b.qp.close();
            b.receives.queue.close();
            expectNoEvent(rig);
        });
    }

    private static void addVectors(Catalog cases) {
        for (boolean last : List.of(false, true)) {
            cases.add("channel/vector/" + (last ? "last" : "first"), MANUAL_PAGE, rig -> {
                CompletionQueueSpec spec = CompletionQueueSpec.ofDepth(End.DEPTH)
                        .channel(rig.channel())
                        .vector(last ? rig.device.completionVectors() - 1 : 0);
                End alone = new End(rig, End.Side.A, RC, spec, plain -> plain);
                alone.pairWith(alone);
                alone.connect();
                alone.sends.queue.arm();
                alone.post(1, WRITE);
                expectEvent(rig, alone.sends);
                alone.sends.success(1);
            });
        }
        cases.add("channel/vector/out_of_range", CONTRACT, rig -> {
            int vectors = rig.device.completionVectors();
            rig.expectThrows(
                    IllegalArgumentException.class,
                    "creating",
                    () -> rig.own(rig.device.createCompletionQueue(
                            CompletionQueueSpec.ofDepth(4).vector(vectors))),
                    "vector",
                    vectors);
        });
    }

    private static void addFailures(Catalog cases) {
        cases.add("channel/notify_solicited_error/flushed_receive", MANUAL_PAGE, PAIR, (rig, _, b) -> {
            b.receive(101);
            b.receives.queue.armSolicited();
            b.moveTo(ERR);
            b.receives.expect(101, WR_FLUSH_ERR);
            expectEvent(rig, b.receives);
        });
        cases.add("channel/notify_solicited_error/failed_request", MANUAL_PAGE, PAIR, (rig, a, _) -> {
            a.sends.queue.armSolicited();
            a.post(a.add(1, WRITE, a.peerWithBadKey()));
            a.sends.expect(1, REM_ACCESS_ERR);
            expectEvent(rig, a.sends);
        });
    }

    private static void addWaits(Catalog cases) {
        cases.add(
                "channel/await_ends_at_its_deadline",
                CONTRACT,
                rig -> rig.expectNothingUntilDeadline(rig.channel()::await));
        cases.add("channel/await_is_woken_by_a_completion", CONTRACT, PAIR, (rig, a, b) -> {
            CompletionChannel channel = rig.channel();
            b.receives.queue.arm();
            Task<String> waiter = rig.asleepIn(() -> requireNonNull(channel.await(rig.deadline())));
            a.expectDelivers(1);
            rig.expect("the wait", waiter.join(Rig.PATIENCE), ACCEPTED);
        });
        cases.add("channel/await_is_interruptible", CONTRACT, rig -> {
            CompletionChannel channel = rig.channel();
            rig.expectInterruptible(() -> channel.await(rig.deadline()));
        });
        cases.add("channel/await_ends_when_closed", CONTRACT, rig -> {
            CompletionChannel channel = rig.channel();
            rig.expectEndedByClosing(channel, () -> channel.await(rig.deadline()));
        });
        cases.add(
                "events/await_ends_at_its_deadline",
                CONTRACT,
                rig -> rig.expectNothingUntilDeadline(rig.otherDevice()::awaitEvent));
        cases.add("events/await_is_interruptible", CONTRACT, rig -> {
            Device device = rig.otherDevice();
            rig.expectInterruptible(() -> device.awaitEvent(rig.deadline()));
        });
        cases.add("events/await_ends_when_closed", CONTRACT, rig -> {
            Device device = rig.otherDevice();
            rig.expectEndedByClosing(device, () -> device.awaitEvent(rig.deadline()));
        });
        cases.add("events/await_returns_the_event", CONTRACT, Setup.of(RC).withSharedQueue(), (rig, a, b) -> {
            rig.eventCount(SRQ_LIMIT_REACHED, rig.sharedQueue());
            b.receive(101);
            rig.sharedQueue().armLimit(1);
            a.post(1, SEND);
            AsyncEvent event = rig.device.awaitEvent(rig.deadline());
            rig.expect(
                    event + " is the limit's",
                    new AsyncEvent(SRQ_LIMIT_REACHED, rig.sharedQueue(), 0).equals(event),
                    true);
        });
        cases.add(
                "events/subject_closes_with_an_event_pending",
                CONTRACT,
                Setup.of(RC).withSharedQueue(),
                (rig, _, b) -> {
                    b.moveTo(ERR);
                    rig.pause();
                    rig.expect("closing", Rig.outcomeOf(b.qp::close), ACCEPTED);
                    rig.expect("events of the closed queue pair", rig.eventCount(QP_LAST_WQE_REACHED, b.qp), 0, 1);
                });
    }

    private static void expectEvent(Rig rig, Completions expected) {
        CompletionQueue woken = rig.await("the channel's event", rig.channel()::poll);
        rig.expect(
                "the channel's event",
                woken == null ? NOTHING : woken.equals(expected.queue) ? "its queue" : "another queue",
                "its queue");
    }

    private static void expectNoEvent(Rig rig) {
        rig.expectNothingUntilDeadline(rig.channel()::await);
    }
}
