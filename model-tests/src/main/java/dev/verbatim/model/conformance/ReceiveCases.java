package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.SEND_IMM;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Operation.WRITE_IMM;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Transport;
import java.util.List;

/** Messages that find a receive too short, or none. */
final class ReceiveCases {
    private ReceiveCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : List.of(RC, UC)) {
            addTooShort(cases, transport, "recv_too_small/send", SEND, 65);
            addTooShort(cases, transport, "recv_too_small/send_imm", SEND_IMM, 65);
            addTooShort(cases, transport, "recv_too_small_long", SEND, 3000);
            addTooShort(cases, transport, "recv_too_small/no_buffer", SEND, 1);
        }
        for (Operation operation : Operation.of(RC, Operation::usesReceive)) {
            addGivingUp(cases, operation == WRITE_IMM ? "imm_write_no_recv" : "rnr_retry_0/" + operation, operation, 0);
            addGivingUp(cases, "rnr_retry_3/" + operation, operation, 3);
            cases.on(RC, "rnr_retry_7/" + operation, SOFT_ROCE, (rig, a, b) -> waitsForAReceive(rig, a, b, operation));
        }
        for (Transport transport : List.of(UC, UD)) {
            for (Operation operation : Operation.of(transport, Operation::usesReceive)) {
                cases.on(transport, "no_recv_drops/" + operation, RECOLLECTION, (rig, a, b) -> {
                    a.post(a.add(1, operation, 8));
                    a.sends.success(1);
                    rig.pause();
                    a.expectDelivers(2);
                    b.expectState(RTS);
                });
            }
        }
        cases.on(UC, "messages_arrive_whole_or_not_at_all", RECOLLECTION, ReceiveCases::wholeOrNotAtAll);
    }

    private static void addTooShort(
            Catalog cases, Transport transport, String scenario, Operation operation, int bytes) {
        cases.on(transport, scenario, transport == RC ? RDMA_UNIT_TEST : RECOLLECTION, (rig, a, b) -> {
            b.receive(101, 0, bytes - 1L);
            b.receive(102, End.PAGE_BYTES, 64);
            a.post(a.add(1, operation, bytes));
            if (transport == RC) {
                a.sends.expect(1, REM_INV_REQ_ERR);
                b.receives.expect(101, LOC_LEN_ERR);
                b.receives.expect(102, WR_FLUSH_ERR);
                a.expectState(ERR);
                b.expectState(ERR);
            } else {
                // A device may instead drop the message, and keep the receive for the next one.
                a.post(a.add(2, SEND, 0));
                a.sends.expectEach(1, 2, SUCCESS);
                Completions.Polled first = b.receives.take(101, LOC_LEN_ERR, SUCCESS);
                rig.expect("bytes received", first.byteCount(), Completions.ABSENT, 0);
            }
            b.memory.undefined(0, bytes - 1).expect();
        });
    }

    private static void addGivingUp(Catalog cases, String scenario, Operation operation, int retries) {
        cases.on(Setup.of(RC).path(path -> path.rnrRetryCount(retries)), scenario, SOFT_ROCE, (_, a, b) -> {
            a.add(1, operation);
            a.post(a.add(2, WRITE));
            a.sends.expect(1, RNR_RETRY_EXC_ERR);
            a.sends.expect(2, WR_FLUSH_ERR);
            a.expectState(ERR);
            b.expectState(RTS);
        });
    }

    private static void waitsForAReceive(Rig rig, End a, End b, Operation operation) {
        a.add(1, operation);
        a.post(a.add(2, WRITE, b.region.remote().slice(End.PAGE_BYTES, 64)));
        rig.pause();
        a.sends.expectNone();
        b.memory.undefined(0, operation == WRITE_IMM ? operation.bytes() : 0).expect();
        b.receive(101, 0, 64);
        a.sends.expectEach(1, 2, SUCCESS);
        b.receives.success(101);
        b.memory
                .gained(0, a.memory.original(0, 64))
                .gained(End.PAGE_BYTES, a.memory.original(0, 64))
                .expectEventually();
    }

    /** Holds on a link that loses packets too: a broken message is dropped, and the next one takes its receive. */
    private static void wholeOrNotAtAll(Rig rig, End a, End b) {
        int slotBytes = End.MEMORY_BYTES / 3;
        for (int slot = 0; slot < 3; slot++) {
            b.receive(101L + slot, (long) slot * slotBytes, slotBytes);
        }
        int previous = -1;
        int next = 0;
        for (int slot = 0; slot < 3; slot++) {
            Completions.Polled arrival = b.receives.poll();
            while (arrival == null && next < 100) {
                a.post(a.batch
                        .send(next)
                        .buffer(a.region, next, 2500)
                        .immediate(next)
                        .flags(SIGNALED));
                a.sends.success(next++);
                rig.host.sleep(Rig.QUIET.dividedBy(5));
                arrival = b.receives.poll();
            }
            if (arrival == null) {
                arrival = b.receives.success(101L + slot);
            }
            rig.expect("the receive", arrival.id() + " " + arrival.status(), (101 + slot) + " " + SUCCESS);
            rig.expect("bytes received", arrival.byteCount(), 2500);
            rig.expect("messages keep their order", arrival.immediate() > previous, true);
            previous = arrival.immediate();
            b.memory.gained(slot * slotBytes, a.memory.original(previous, 2500));
        }
        b.memory.expect();
    }
}
