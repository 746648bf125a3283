package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.QueuePairState.SQE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transport;

/** Local buffers that their key does not cover, in requests and in receives. */
final class LocalKeyCases {
    /** Too long to travel inside its completion, as a message of up to 64 bytes may on ConnectX. */
    private static final int MESSAGE_BYTES = 128;

    private LocalKeyCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : Transport.values()) {
            for (Operation operation : Operation.of(transport)) {
                for (KeyFault fault : KeyFault.values()) {
                    if (fault == KeyFault.MADE_UP || !operation.hasImmediate()) {
                        addRequest(cases, transport, operation, fault);
                    }
                }
            }
            addReceives(cases, transport);
        }
        for (Operation operation : Operation.of(RC, Operation::fetches)) {
            cases.on(RC, "lkey_no_local_write/" + operation, RECOLLECTION, (rig, a, _) -> {
                MemoryRegion readOnly = rig.own(rig.domain().register(a.region.segment()));
                a.post(a.start(1, operation)
                        .buffer(readOnly, 0, operation.bytes())
                        .flags(SIGNALED));
                expectRequestFails(rig, a, operation);
            });
        }
        for (Operation operation : Operation.of(RC, Operation::namesRemoteMemory)) {
            cases.on(RC, "both_keys_bad/" + operation, RDMA_UNIT_TEST, (_, a, b) -> {
                b.prepareFor(operation);
                a.post(a.addWithBadLocalKey(1, operation, a.peerWithBadKey()));
                // A fetch needs its local buffer only once the answer is there.
                a.sends.expect(1, operation.fetches() ? REM_ACCESS_ERR : LOC_PROT_ERR);
                a.memory.expect();
                b.memory.expect();
            });
        }
        cases.on(RC, "lkey_bad_second_buffer", RECOLLECTION, (rig, a, b) -> {
            b.receive(101);
            a.post(a.add(1, SEND).rawBuffer(a.region.address(), 8, End.madeUpKey(a.region.localKey())));
            a.sends.expect(1, LOC_PROT_ERR);
            rig.pause();
            b.receives.expectNone();
        });
    }

    private static void addRequest(Catalog cases, Transport transport, Operation operation, KeyFault fault) {
        Source source = transport == RC && fault == KeyFault.MADE_UP ? RDMA_UNIT_TEST : RECOLLECTION;
        String scenario = transport == UD && fault == KeyFault.MADE_UP
                ? "ud_bad_lkey/" + operation
                : fault.scenario("lkey", operation);
        cases.on(transport, scenario, source, (rig, a, b) -> {
            b.prepareFor(operation);
            SendBatch request = a.start(1, operation);
            RemoteRegion buffer = fault.range(rig, a, operation.bytes(), MemoryRegion::localKey);
            a.post(request.rawBuffer(buffer.address(), buffer.length(), buffer.key())
                    .flags(SIGNALED));
            expectRequestFails(rig, a, operation);
        });
    }

    private static void expectRequestFails(Rig rig, End a, Operation operation) {
        End b = a.peer();
        a.sends.expect(1, LOC_PROT_ERR);
        a.expectState(a.qp.transport() == RC ? ERR : SQE);
        // A local failure is reported before any packet could have arrived.
        rig.pause();
        b.expectState(RTS);
        b.receives.expectNone();
        a.memory.expect();
        // An atomic may have run by the time its result turns out to have nowhere to go.
        b.memory.undefined(0, operation.isAtomic() ? Long.BYTES : 0).expect();
    }

    private static void addReceives(Catalog cases, Transport transport) {
        Source source = transport == RC ? RDMA_UNIT_TEST : RECOLLECTION;
        for (KeyFault fault : KeyFault.values()) {
            cases.on(transport, fault.scenario("lkey", "recv"), source, (rig, a, b) -> {
                RemoteRegion buffer = fault.range(rig, b, b.headerBytes() + MESSAGE_BYTES, MemoryRegion::localKey);
                b.qp.post(rig.domain()
                        .newReceiveBatch(1)
                        .receive(101)
                        .rawBuffer(buffer.address(), buffer.length(), buffer.key()));
                expectReceiveFails(a);
                if (fault != KeyFault.PAST_THE_END && fault != KeyFault.BEFORE_THE_START) {
                    b.memory.expect();
                }
            });
        }
        cases.on(transport, "lkey_bad_recv/small", source, (rig, a, b) -> {
            b.qp.post(rig.domain()
                    .newReceiveBatch(1)
                    .receive(101)
                    .rawBuffer(b.region.address(), MESSAGE_BYTES, End.madeUpKey(b.region.localKey())));
            a.post(a.add(1, SEND, 8));
            b.receives.take(101, LOC_PROT_ERR);
            b.memory.expect();
        });
        cases.on(transport, "lkey_recv_no_local_write", RECOLLECTION, (rig, a, b) -> {
            b.qp.postReceive(101, rig.own(rig.domain().register(b.region.segment())), 0, End.PAGE_BYTES);
            expectReceiveFails(a);
            b.memory.expect();
        });
        cases.on(transport, "destroy_mr_under_recv", source, (rig, a, b) -> {
            try (MemoryRegion brief = rig.domain().register(b.region.segment(), LOCAL_WRITE)) {
                b.qp.postReceive(101, brief, 0, End.PAGE_BYTES);
            }
            expectReceiveFails(a);
            b.memory.expect();
        });
    }

    private static void expectReceiveFails(End a) {
        boolean reliable = a.qp.transport() == RC;
        a.post(a.add(1, SEND, MESSAGE_BYTES));
        a.sends.expect(1, reliable ? REM_OP_ERR : SUCCESS);
        a.peer().receives.expect(101, LOC_PROT_ERR);
        a.expectState(reliable ? ERR : RTS);
        a.peer().expectState(ERR);
    }
}
