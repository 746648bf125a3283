package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.AsyncEvent.Kind.COMM_EST;
import static dev.verbatim.verbs.AsyncEvent.Kind.SQ_DRAINED;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairAttribute.NOTIFY_DRAINED;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PORT;
import static dev.verbatim.verbs.QueuePairAttribute.QUEUE_KEY;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RESET;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.QueuePairState.SQD;
import static dev.verbatim.verbs.QueuePairState.SQE;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;
import static dev.verbatim.verbs.VerbsException.Reason.NOT_SUPPORTED;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The state machine of a queue pair: its steps, their attributes, and what each state lets one post. */
final class StateCases {
    private StateCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : Transport.values()) {
            Setup unconnected = Setup.of(transport).inReset();
            addSteps(cases, unconnected);
            addRefusedSteps(cases, unconnected);
            for (QueuePairState state : Steps.UPWARD) {
                addAttributes(cases, unconnected, state);
            }
            addEarlyPosts(cases, unconnected);
        }
        addBadValues(cases, Setup.of(RC).inReset());
        cases.on(RC, "rights_change_in_rts", RECOLLECTION, (_, a, b) -> {
            b.qp.modify(Transition.to(RTS).access(Access.setOf(REMOTE_READ)));
            a.post(1, READ);
            a.sends.expect(1, SUCCESS);
            a.post(2, WRITE);
            a.sends.expect(2, REM_INV_REQ_ERR, REM_ACCESS_ERR);
        });
        cases.on(RC, "post_send_in_sqd", RECOLLECTION, (rig, a, b) -> {
            String drain = Rig.outcomeOf(() -> a.qp.modify(Transition.to(SQD).with(NOTIFY_DRAINED, 1)));
            rig.require(!OutcomeChecker.isAmong(drain, INVALID, NOT_SUPPORTED), "the state SQD");
            rig.expectEvent(SQ_DRAINED, a.qp);
            a.post(1, WRITE);
            rig.pause();
            a.sends.expectNone();
            b.memory.expect();
            a.moveTo(RTS);
            TransferCases.expectTransfer(rig, a, WRITE, WRITE.bytes());
        });
    }

    private static void addSteps(Catalog cases, Setup unconnected) {
        cases.on(unconnected, "modify_step_by_step", MANUAL_PAGE, (_, a, b) -> {
            a.expectState(RESET);
            for (QueuePairState state : Steps.UPWARD) {
                a.qp.modify(a.steps().to(state));
                a.expectState(state);
            }
            b.connect();
            a.expectDelivers(1);
            b.expectDelivers(2);
        });
        cases.on(unconnected, "modify_optional_attributes", RECOLLECTION, (_, a, b) -> {
            UnaryOperator<Transition> optional = step -> unconnected.transport() == UD
                    ? step.with(QUEUE_KEY, End.DATAGRAM_KEY)
                    : step.access(Access.setOf(REMOTE_WRITE));
            Steps steps = a.steps()
                    .change(RTR, step -> optional.apply(step).with(PARTITION_INDEX, 0))
                    .change(RTS, optional);
            steps.climbTo(INIT);
            a.qp.modify(steps.to(INIT));
            steps.climbTo(RTS);
            a.qp.modify(optional.apply(Transition.to(RTS)));
            b.connect();
            b.expectDelivers(1);
        });
        cases.on(unconnected, "modify_to_err_and_reset_from_each_state", RECOLLECTION, (_, a, _) -> {
            for (QueuePairState state : Steps.UPWARD) {
                a.steps().climbTo(state);
                a.restart();
                a.steps().climbTo(state);
                a.moveTo(ERR);
                a.expectState(ERR);
                a.restart();
            }
        });
        cases.on(unconnected, "attributes_read_back", MANUAL_PAGE, (rig, a, _) -> readsBack(rig, a));
        cases.on(unconnected.transport(), "modify_to_reset_and_up_again", RECOLLECTION, (_, a, b) -> {
            a.expectDelivers(1);
            for (End end : List.of(a, b)) {
                end.moveTo(ERR);
                end.restart();
            }
            a.steps().climbTo(RTS);
            b.steps().climbTo(RTS);
            a.expectDelivers(2);
        });
        cases.on(unconnected, "modify_reset_to_err", SOFT_ROCE, (rig, a, _) -> {
            String outcome = Rig.outcomeOf(() -> a.moveTo(ERR));
            rig.expect("the step", outcome, ACCEPTED, "IllegalStateException", INVALID);
            a.expectState(outcome.equals(ACCEPTED) ? ERR : RESET);
        });
    }

    /** A device may round depths and timers, and move PSNs on, so only the values that it must keep are compared. */
    private static void readsBack(Rig rig, End a) {
        Steps steps = a.steps();
        Set<QueuePairAttribute> set = EnumSet.noneOf(QueuePairAttribute.class);
        rig.expect("the attributes in RESET", a.qp.attributes().attributes(), set);
        for (QueuePairState state : Steps.UPWARD) {
            Transition step = steps.to(state);
            a.qp.modify(step);
            set.addAll(step.attributes());
            Transition now = a.qp.attributes();
            rig.expect("the state", now.target(), state);
            rig.expect("the attributes in " + state, now.attributes(), set);
            for (QueuePairAttribute exact : List.of(PORT, QUEUE_KEY, QueuePairAttribute.PEER_NUMBER, RETRY_COUNT)) {
                step.get(exact).ifPresent(value -> rig.expect(exact.name(), now.get(exact), OptionalInt.of(value)));
            }
            step.mtu().ifPresent(mtu -> rig.expect("the MTU", now.mtu(), Optional.of(mtu)));
        }
        a.moveTo(ERR);
        rig.expect("the state", a.qp.attributes().target(), ERR);
    }

    private static void addRefusedSteps(Catalog cases, Setup unconnected) {
        cases.on(unconnected, "modify_skips_state", SOFT_ROCE, (rig, a, _) -> {
            expectNoSuchSteps(rig, a, RTR, RTS, SQD);
            a.steps().climbTo(INIT);
            expectNoSuchSteps(rig, a, RTS, SQD, SQE);
        });
        cases.on(unconnected, "modify_goes_back", SOFT_ROCE, (rig, a, _) -> {
            a.steps().climbTo(RTR);
            expectNoSuchSteps(rig, a, INIT, RTR);
            a.steps().climbTo(RTS);
            expectNoSuchSteps(rig, a, INIT, RTR, SQE);
            a.moveTo(ERR);
            expectNoSuchSteps(rig, a, INIT, RTR, RTS);
        });
    }

    private static void expectNoSuchSteps(Rig rig, End a, QueuePairState... targets) {
        QueuePairState from = a.qp.state();
        Steps steps = a.steps();
        for (QueuePairState target : targets) {
            rig.expectThrows(
                    IllegalStateException.class,
                    from + " to " + target,
                    () -> a.qp.modify(steps.to(target)),
                    from,
                    target);
            a.expectState(from);
        }
    }

    private static void addAttributes(Catalog cases, Setup unconnected, QueuePairState state) {
        QueuePairState from = state == INIT ? RESET : state == RTR ? INIT : RTR;
        if (unconnected.transport() != UD || state != RTR) {
            cases.on(unconnected, "modify_missing_bit/" + Catalog.label(state), MANUAL_PAGE, (rig, a, _) -> {
                Steps steps = a.steps();
                steps.climbTo(from);
                for (QueuePairAttribute required : steps.to(state).attributes()) {
                    expectBadAttribute(rig, a, steps.to(state).without(required), required);
                }
                steps.climbTo(state);
            });
        }
        cases.on(unconnected, "modify_extra_bit/" + Catalog.label(state), SOFT_ROCE, (rig, a, _) -> {
            Steps steps = a.steps();
            steps.climbTo(from);
            // One belongs to another step, and the other to another transport.
            QueuePairAttribute untimely = state == RTS ? RECEIVE_PSN : SEND_PSN;
            QueuePairAttribute foreign = unconnected.transport() == RC ? QUEUE_KEY : RETRY_COUNT;
            for (QueuePairAttribute surplus : List.of(untimely, foreign)) {
                expectBadAttribute(rig, a, steps.to(state).with(surplus, 1), surplus);
            }
            steps.climbTo(state);
        });
    }

    private static void expectBadAttribute(Rig rig, End a, Transition step, Object named) {
        QueuePairState before = a.qp.state();
        rig.expectThrows(IllegalArgumentException.class, "a step with bad " + named, () -> a.qp.modify(step), named);
        a.expectState(before);
    }

    private static void addBadValues(Catalog cases, Setup unconnected) {
        cases.on(unconnected, "modify_bad_values/port", SOFT_ROCE, (rig, a, _) -> {
            int port = rig.device.info().ports().size() + 1;
            expectBadAttribute(rig, a, a.steps().to(INIT).with(PORT, port), port);
        });
        cases.on(unconnected, "modify_bad_values/empty_gid_slot", SOFT_ROCE, (rig, a, b) -> {
            PortInfo port = rig.device.port();
            int slot = port.gids().getLast().index() + 1;
            rig.require(slot <= 255, "an empty slot in its GID table");
            var route = new AddressVector.GlobalRoute(b.qp.address().gid(), slot, 1, 0, 0);
            a.steps().climbTo(INIT);
            expectBadAttribute(
                    rig, a, a.steps().to(RTR).path(new AddressVector(port.number(), port.lid(), 0, route)), "GID");
        });
        cases.on(unconnected, "modify_bad_values/no_global_route", SOFT_ROCE, (rig, a, _) -> {
            PortInfo port = rig.device.port();
            a.steps().climbTo(INIT);
            Transition byLid = a.steps().to(RTR).path(new AddressVector(port.number(), port.lid(), 0, null));
            boolean needsRoute = port.needsGlobalRoute();
            rig.expect(
                    "the step",
                    Rig.outcomeOf(() -> a.qp.modify(byLid)),
                    needsRoute ? "IllegalArgumentException" : ACCEPTED);
            a.expectState(needsRoute ? INIT : RTR);
        });
        cases.on(unconnected, "modify_bad_values/read_depth", CONTRACT, (rig, a, _) -> {
            int depth = rig.device.limits().readsServed() + 1;
            rig.require(depth <= 255, "a read depth that can be exceeded");
            a.steps().climbTo(INIT);
            expectBadAttribute(rig, a, a.steps().to(RTR).with(READS_SERVED, depth), depth);
        });
    }

    private static void addEarlyPosts(Catalog cases, Setup unconnected) {
        for (QueuePairState state : List.of(RESET, INIT, RTR)) {
            cases.on(unconnected, "post_send_in_" + Catalog.label(state), CONTRACT, (rig, a, b) -> {
                b.connect();
                a.steps().climbTo(state);
                rig.expect("the post", a.tryPost(a.add(9, SEND, 8)), "IllegalStateException");
                a.expectState(state);
                a.steps().climbTo(RTS);
                a.expectDelivers(1);
            });
        }
        cases.on(unconnected, "post_recv_in_reset", CONTRACT, (rig, a, b) -> {
            rig.expectThrows(IllegalStateException.class, "the post", () -> b.receive(109), RESET);
            a.connect();
            b.connect();
            a.expectDelivers(1);
        });
        cases.on(
                unconnected,
                "post_recv_in_init",
                unconnected.transport() == UD ? SOFT_ROCE : RECOLLECTION,
                (rig, a, b) -> {
                    a.connect();
                    b.steps().climbTo(INIT);
                    b.receive(101);
                    b.steps().climbTo(RTR);
                    a.post(1, SEND);
                    TransferCases.expectTransfer(rig, a, SEND, SEND.bytes());
                    b.expectState(RTR);
                    if (unconnected.transport() != UD) {
                        rig.expectEvent(COMM_EST, b.qp);
                    }
                });
    }
}
