package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Operation.WRITE_IMM;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.SendFlags.INLINE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.Transport;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Requests that succeed: what moves where, and what the completions say. */
final class TransferCases {
    private static final int THREE_PACKETS = 3000;
    private static final int INLINE_BYTES = 32;

    private TransferCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : Transport.values()) {
            for (Operation operation : Operation.of(transport, each -> !each.isAtomic())) {
                addLengths(cases, transport, operation);
                if (!operation.fetches()) {
                    addInline(cases, transport, operation);
                }
            }
            addScattering(cases, transport);
        }
        for (Transport transport : List.of(RC, UC)) {
            addWrites(cases, transport);
        }
        addZeroLengths(cases);
    }

    /** Expects request 1 to have moved the first bytes of one end's memory to the other's, and nothing else. */
    static void expectTransfer(Rig rig, End a, Operation operation, int bytes) {
        End b = a.peer();
        Completions.Polled sent = a.sends.success(1);
        rig.expect("the request's opcode", sent.opcode(), operation.opcode);
        rig.expect("the request's queue pair", sent.queuePairNumber(), a.qp.number());
        if (operation.usesReceive()) {
            Completions.Polled received = b.receives.success(101);
            rig.expect(
                    "the receive's opcode",
                    received.opcode(),
                    operation == WRITE_IMM ? Opcode.RECEIVE_WRITE : Opcode.RECEIVE);
            rig.expect("the receive's queue pair", received.queuePairNumber(), b.qp.number());
            rig.expect("bytes received", received.byteCount(), b.headerBytes() + bytes);
            rig.expect(
                    "immediate data",
                    received.immediate(),
                    operation.hasImmediate() ? End.IMMEDIATE : Completions.ABSENT);
            b.expectMessage(bytes);
        } else if (operation == READ) {
            rig.expect("bytes read", sent.byteCount(), bytes);
            a.memory.gained(0, b.memory.original(0, bytes));
            b.memory.expect();
        } else {
            b.memory.gained(0, a.memory.original(0, bytes)).expectEventually();
        }
        a.memory.expect();
        b.receives.expectNone();
    }

    private static void addLengths(Catalog cases, Transport transport, Operation operation) {
        Map<String, Integer> lengths = new LinkedHashMap<>();
        lengths.put("", operation.bytes());
        lengths.put("/empty", 0);
        if (transport != UD) {
            lengths.put("/three_packets", THREE_PACKETS);
        }
        lengths.forEach((variant, bytes) -> cases.on(transport, "ok_" + operation + variant, SOFT_ROCE, (rig, a, b) -> {
            b.receive(101);
            a.post(a.add(1, operation, bytes));
            expectTransfer(rig, a, operation, bytes);
        }));
    }

    private static void addInline(Catalog cases, Transport transport, Operation operation) {
        Setup inline = Setup.of(transport).a(spec -> spec.inlineBytes(INLINE_BYTES));
        cases.on(inline, "inline_copied_at_post/" + operation, MANUAL_PAGE, (rig, a, b) -> {
            a.requireInlineData();
            MemorySegment unregistered = MemorySegment.ofArray(a.memory.original(0, INLINE_BYTES));
            b.prepareFor(operation);
            a.post(a.start(1, operation).inline(unregistered, 0, INLINE_BYTES).flags(SIGNALED));
            unregistered.fill((byte) 0);
            expectTransfer(rig, a, operation, INLINE_BYTES);
        });
        if (operation.hasImmediate()) {
            return;
        }
        cases.on(inline, "inline_over_limit/" + operation, CONTRACT, (rig, a, b) -> {
            int limit = a.qp.capacity().inlineBytes();
            rig.expect(
                    "one byte over",
                    a.tryPost(a.add(9, operation, limit + 1).flags(INLINE)),
                    "IllegalArgumentException");
            b.prepareFor(operation);
            a.post(a.add(1, operation, limit).flags(INLINE));
            expectTransfer(rig, a, operation, limit);
        });
    }

    private static void addScattering(Catalog cases, Transport transport) {
        cases.on(transport, "gather_and_scatter/send", MANUAL_PAGE, (rig, a, b) -> {
            int header = b.headerBytes();
            b.qp.post(rig.domain()
                    .newReceiveBatch(1)
                    .receive(101)
                    .buffer(b.region, 1000, header + 10L)
                    .buffer(b.region, 3, 500));
            a.post(a.start(1, SEND)
                    .buffer(a.region, 700, 33)
                    .buffer(a.region, 5, 60)
                    .flags(SIGNALED));
            a.sends.success(1);
            rig.expect("bytes received", b.receives.success(101).byteCount(), header + 93);
            b.memory
                    .undefined(1000, header)
                    .gained(1000 + header, a.memory.original(700, 10))
                    .gained(3, a.memory.original(710, 23))
                    .gained(26, a.memory.original(5, 60))
                    .expect();
        });
        cases.on(transport, "receive_fits_exactly", RDMA_UNIT_TEST, (rig, a, b) -> {
            b.receive(101, 0, b.headerBytes() + 61L);
            a.post(a.add(1, SEND, 61));
            expectTransfer(rig, a, SEND, 61);
        });
        cases.on(transport, "receives_are_used_in_order", RECOLLECTION, (rig, a, b) -> {
            for (int id = 1; id <= 4; id++) {
                b.receive(100L + id, 200L * id, 200);
                a.add(id, SEND, id);
            }
            a.post(a.batch);
            a.sends.expectEach(1, 4, SUCCESS);
            for (int id = 1; id <= 4; id++) {
                rig.expect("bytes received", b.receives.success(100L + id).byteCount(), b.headerBytes() + id);
            }
        });
        cases.on(transport, "ids_keep_all_64_bits", MANUAL_PAGE, (_, a, b) -> {
            b.receive(Long.MIN_VALUE + 5);
            a.post(-2, SEND);
            a.sends.expect(-2, SUCCESS);
            b.receives.expect(Long.MIN_VALUE + 5, SUCCESS);
        });
        cases.on(transport, "connected_to_itself", RECOLLECTION, (rig, _, _) -> {
            End alone = new End(rig, End.Side.A, transport, CompletionQueueSpec.ofDepth(End.DEPTH), spec -> spec);
            alone.pairWith(alone);
            alone.connect();
            alone.receive(101, End.PAGE_BYTES, End.PAGE_BYTES);
            alone.post(1, SEND);
            alone.sends.success(1);
            alone.receives.success(101);
            alone.memory
                    .undefined(End.PAGE_BYTES, alone.headerBytes())
                    .gained(End.PAGE_BYTES + alone.headerBytes(), alone.memory.original(0, SEND.bytes()))
                    .expect();
        });
    }

    private static void addWrites(Catalog cases, Transport transport) {
        cases.on(transport, "ok_write_to_last_byte", SOFT_ROCE, (_, a, b) -> {
            a.post(a.add(1, WRITE, b.region.remote().slice(End.MEMORY_BYTES - 64, 64)));
            a.sends.success(1);
            b.memory.gained(End.MEMORY_BYTES - 64, a.memory.original(0, 64)).expectEventually();
        });
        cases.on(transport, "gather_and_scatter/write", MANUAL_PAGE, (_, a, b) -> {
            a.post(a.batch
                    .write(1, b.region.remote(), 4001)
                    .buffer(a.region, 5000, 1500)
                    .buffer(a.region, 7, 900)
                    .flags(SIGNALED));
            a.sends.success(1);
            b.memory
                    .gained(4001, a.memory.original(5000, 1500))
                    .gained(5501, a.memory.original(7, 900))
                    .expectEventually();
        });
        cases.on(transport, "imm_write_consumes_recv", SOFT_ROCE, (rig, a, b) -> {
            b.qp.postReceive(101);
            b.qp.postReceive(102);
            a.post(1, WRITE_IMM);
            expectTransfer(rig, a, WRITE_IMM, WRITE_IMM.bytes());
        });
        cases.on(transport, "imm_write_leaves_the_buffer_alone", RDMA_UNIT_TEST, (rig, a, b) -> {
            b.receive(101, End.PAGE_BYTES, 16);
            a.post(a.add(1, WRITE_IMM, THREE_PACKETS));
            expectTransfer(rig, a, WRITE_IMM, THREE_PACKETS);
        });
        cases.on(transport, "send_arrives_after_earlier_write", RECOLLECTION, (_, a, b) -> {
            b.qp.postReceive(101);
            a.add(1, WRITE, End.MEMORY_BYTES);
            a.post(a.add(2, SEND, 0));
            b.receives.success(101);
            b.expectMessage(End.MEMORY_BYTES);
        });
    }

    private static void addZeroLengths(Catalog cases) {
        for (Operation operation : List.of(WRITE, WRITE_IMM, READ)) {
            cases.on(RC, "zero_" + operation + "_bad_rkey", SOFT_ROCE, (rig, a, b) -> {
                b.prepareFor(operation);
                a.post(a.start(1, operation, a.peerWithBadKey()).flags(SIGNALED));
                expectTransfer(rig, a, operation, 0);
            });
        }
        // Some devices read a length of 0 as 2 GiB, so the library leaves an empty buffer out.
        cases.on(RC, "zero_sge_bad_lkey", CONTRACT, (rig, a, b) -> {
            b.receive(101);
            a.post(a.start(1, SEND)
                    .rawBuffer(a.region.address(), 0, End.madeUpKey(a.region.localKey()))
                    .flags(SIGNALED));
            expectTransfer(rig, a, SEND, 0);
        });
        cases.on(RC, "gather_and_scatter/read", MANUAL_PAGE, (_, a, b) -> {
            a.post(a.batch
                    .read(1, b.region.remote(), 11)
                    .buffer(a.region, 4000, 1500)
                    .buffer(a.region, 1, 900)
                    .flags(SIGNALED));
            a.sends.success(1);
            a.memory
                    .gained(4000, b.memory.original(11, 1500))
                    .gained(1, b.memory.original(1511, 900))
                    .expect();
        });
    }
}
