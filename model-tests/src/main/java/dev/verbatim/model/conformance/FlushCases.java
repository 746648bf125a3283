package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.QueuePairState.SQE;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transport;
import java.util.List;

/** Which requests complete, and what becomes of posted work when a queue pair fails, is reset or is destroyed. */
final class FlushCases {
    private FlushCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : Transport.values()) {
            for (Operation operation : Operation.of(transport, each -> !each.hasImmediate())) {
                addUnsignalled(cases, transport, operation);
            }
            addFlushes(cases, transport);
            addTeardown(cases, transport);
        }
        for (Transport transport : List.of(UC, UD)) {
            addSendQueueError(cases, transport);
        }
        addFailedLists(cases);
    }

    private static void addUnsignalled(Catalog cases, Transport transport, Operation operation) {
        cases.on(transport, "unsignaled_success/" + operation, MANUAL_PAGE, (_, a, b) -> {
            b.prepareFor(operation);
            b.receive(102);
            a.start(1, operation).buffer(a.region, 0, operation.bytes());
            a.post(a.add(2, SEND, 0));
            a.sends.expect(2, SUCCESS);
            a.sends.expectNone();
        });
        cases.on(
                transport,
                "unsignaled_failure/" + operation,
                transport == RC ? RDMA_UNIT_TEST : RECOLLECTION,
                (_, a, b) -> {
                    b.prepareFor(operation);
                    a.post(a.start(1, operation)
                            .rawBuffer(a.region.address(), operation.bytes(), End.madeUpKey(a.region.localKey())));
                    a.sends.expect(1, LOC_PROT_ERR);
                });
    }

    private static void addFlushes(Catalog cases, Transport transport) {
        cases.on(transport, "flush_modify_to_err", SOFT_ROCE, (rig, a, b) -> {
            b.receive(101, 0, 128);
            b.receive(102, 128, 128);
            b.moveTo(ERR);
            rig.expect("the queue pair", b.receives.take(101, WR_FLUSH_ERR).queuePairNumber(), b.qp.number());
            b.receives.expect(102, WR_FLUSH_ERR);
            b.receives.expectNone();
            a.expectState(RTS);
        });
        cases.on(transport, "post_send_in_err", SOFT_ROCE, (rig, a, b) -> {
            b.receive(101);
            a.moveTo(ERR);
            a.add(1, SEND);
            a.post(a.start(2, SEND));
            a.sends.take(1, WR_FLUSH_ERR);
            a.sends.expect(2, WR_FLUSH_ERR);
            rig.pause();
            b.receives.expectNone();
        });
        cases.on(Setup.of(transport).inReset(), "post_send_in_err_before_rts", RECOLLECTION, (rig, a, _) -> {
            a.steps().climbTo(QueuePairState.INIT);
            a.moveTo(ERR);
            rig.insist("the post", a.tryPost(a.add(1, SEND)), OutcomeChecker.ACCEPTED);
            a.sends.expect(1, WR_FLUSH_ERR);
        });
        cases.on(transport, "post_recv_in_err", RDMA_UNIT_TEST, (_, _, b) -> {
            b.moveTo(ERR);
            b.receive(101);
            b.receives.expect(101, WR_FLUSH_ERR);
        });
    }

    private static void addTeardown(Catalog cases, Transport transport) {
        cases.on(transport, "flush_modify_to_reset", SOFT_ROCE, (rig, a, b) -> {
            b.receive(108, End.PAGE_BYTES, 128);
            b.receive(109, End.PAGE_BYTES + 128, 128);
            a.restart();
            b.restart();
            expectAtMostFlushes(rig, b.receives);
            a.steps().climbTo(RTS);
            b.steps().climbTo(RTS);
            a.expectDelivers(1);
            b.expectMessage(SEND.bytes());
        });
        cases.on(Setup.of(transport).impatient(), "flush_destroy_qp", SOFT_ROCE, (rig, a, b) -> {
            b.receive(101, End.PAGE_BYTES, 128);
            b.receive(102, 0, 128);
            a.post(1, SEND);
            a.sends.success(1);
            rig.pause();
            SendBatch late = a.add(2, SEND);
            b.qp.close();
            b.memory.undefined(End.PAGE_BYTES, 128);
            // A device may keep the finished receive's completion, or withdraw it with its queue pair.
            Completions.Polled kept = b.receives.poll();
            rig.expect(
                    "what is left",
                    kept == null ? NOTHING : kept.id() + " " + kept.status(),
                    NOTHING,
                    "101 " + SUCCESS);
            a.post(late);
            a.sends.expect(2, transport == RC ? RETRY_EXC_ERR : SUCCESS);
            expectAtMostFlushes(rig, b.receives);
            b.memory.expect();
        });
    }

    private static void expectAtMostFlushes(Rig rig, Completions completions) {
        rig.pause();
        for (int left = 0; left < End.DEPTH; left++) {
            Completions.Polled next = completions.poll();
            rig.expect("a dropped receive", next == null ? NOTHING : next.status(), NOTHING, WR_FLUSH_ERR);
        }
    }

    private static void addSendQueueError(Catalog cases, Transport transport) {
        cases.on(transport, "sqe_flushes_sends_and_keeps_receives", RECOLLECTION, (_, a, b) -> {
            a.receive(101);
            failASend(a);
            a.post(2, SEND);
            a.sends.expect(2, WR_FLUSH_ERR);
            b.post(1, SEND);
            a.receives.expect(101, SUCCESS);
        });
        cases.on(transport, "sqe_recovers_to_rts", RECOLLECTION, (_, a, _) -> {
            failASend(a);
            a.moveTo(RTS);
            a.expectDelivers(2);
        });
    }

    private static void failASend(End a) {
        a.post(a.addWithBadLocalKey(1, SEND, a.peer().region.remote()));
        a.sends.expect(1, LOC_PROT_ERR);
        if (!a.expectState(SQE)) {
            throw new OutcomeChecker.Abandoned();
        }
    }

    private static void addFailedLists(Catalog cases) {
        cases.on(RC, "flush_signaled", SOFT_ROCE, (_, a, b) -> {
            a.receive(101, End.PAGE_BYTES, 64);
            a.receive(102, End.PAGE_BYTES + 64, 64);
            RemoteRegion elsewhere = b.region.remote().slice(End.PAGE_BYTES, 64);
            a.add(1, WRITE);
            a.add(2, WRITE, a.peerWithBadKey());
            a.add(3, WRITE, elsewhere);
            a.post(a.add(4, WRITE, elsewhere));
            a.sends.expect(1, SUCCESS);
            a.sends.expect(2, REM_ACCESS_ERR);
            a.sends.expectEach(3, 4, WR_FLUSH_ERR);
            a.receives.expectEach(101, 102, WR_FLUSH_ERR);
            b.memory.gained(0, a.memory.original(0, WRITE.bytes())).expectEventually();
        });
        cases.on(RC, "flush_unsignaled", RDMA_UNIT_TEST, (_, a, _) -> {
            a.start(1, WRITE).buffer(a.region, 0, 8);
            a.start(2, WRITE, a.peerWithBadKey()).buffer(a.region, 0, 8);
            a.post(a.start(3, WRITE).buffer(a.region, 0, 8));
            a.sends.expect(2, REM_ACCESS_ERR);
            a.sends.expect(3, WR_FLUSH_ERR);
            a.sends.expectNone();
        });
        cases.on(RC, "flush_local_error", RECOLLECTION, (_, a, b) -> {
            a.add(1, WRITE);
            a.addWithBadLocalKey(2, WRITE, b.region.remote());
            a.post(a.add(3, WRITE, b.region.remote().slice(End.PAGE_BYTES, 64)));
            a.sends.expect(1, SUCCESS);
            a.sends.expect(2, LOC_PROT_ERR);
            a.sends.expect(3, WR_FLUSH_ERR);
            b.memory.gained(0, a.memory.original(0, WRITE.bytes())).expectEventually();
        });
        cases.on(RC, "flush_sends_that_wait_for_a_receive", RECOLLECTION, (_, a, _) -> {
            a.add(1, SEND);
            a.post(a.start(2, WRITE));
            a.moveTo(ERR);
            a.sends.expectEach(1, 2, WR_FLUSH_ERR);
        });
        cases.on(RC, "flush_may_follow_the_effect", RECOLLECTION, (_, a, b) -> {
            a.post(a.add(1, WRITE, 3000));
            a.moveTo(ERR);
            if (a.sends.take(1, SUCCESS, WR_FLUSH_ERR).status() == SUCCESS) {
                b.memory.gained(0, a.memory.original(0, 3000)).expectEventually();
            } else {
                b.moveTo(ERR);
                b.memory.undefined(0, 3000).expect();
            }
        });
        cases.on(RC, "flush_names_the_first_failure", CONTRACT, (rig, a, _) -> {
            a.add(1, WRITE, a.peerWithBadKey());
            a.post(a.add(2, WRITE));
            a.sends.take(1, REM_ACCESS_ERR);
            rig.expectMentions(a.sends.take(2, WR_FLUSH_ERR).failure(), REM_ACCESS_ERR);
        });
    }
}
