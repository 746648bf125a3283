package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Operation.WRITE_IMM;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.AsyncEvent.Kind.QP_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Transport;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Remote memory that the key, the region or the responder's queue pair does not open. */
final class RemoteAccessCases {
    private RemoteAccessCases() {}

    static void addTo(Catalog cases) {
        for (Transport transport : List.of(RC, UC)) {
            for (Operation operation : Operation.of(transport, Operation::namesRemoteMemory)) {
                for (KeyFault fault : KeyFault.values()) {
                    cases.on(
                            transport,
                            scenario(transport, fault, operation),
                            sourceFor(transport, operation),
                            (rig, a, b) -> expectRefused(
                                    rig,
                                    a,
                                    operation,
                                    fault.range(rig, b, operation.bytes(), MemoryRegion::remoteKey)));
                }
                addMissingRights(cases, transport, operation);
            }
        }
        cases.on(without(RC, REMOTE_WRITE), "zero_write_qp_no_write", SOFT_ROCE, (_, a, b) -> {
            a.post(a.add(1, WRITE, 0));
            a.sends.take(1, REM_INV_REQ_ERR, REM_ACCESS_ERR);
            b.expectState(ERR);
        });
        cases.on(RC, "rkey_overrun_in_a_later_packet", RECOLLECTION, (rig, a, b) -> {
            MemoryRegion part = rig.own(rig.domain().register(b.region.segment().asSlice(0, 2999), rig.usualRights()));
            a.post(a.batch
                    .rawWrite(1, part.address(), part.remoteKey())
                    .buffer(a.region, 0, 3000)
                    .flags(SIGNALED));
            a.sends.expect(1, REM_ACCESS_ERR);
            // A failed request may have taken effect in part, but never outside the region.
            b.memory.undefined(0, 2999).expect();
        });
        cases.on(
                Setup.of(RC).b(spec -> spec.remoteAccess(Set.of())),
                "send_needs_no_remote_right",
                RECOLLECTION,
                (_, a, _) -> a.expectDelivers(1));
    }

    private static String scenario(Transport transport, KeyFault fault, Operation operation) {
        return switch (fault) {
            case STALE -> "rkey_stale/" + operation;
            case PAST_THE_END -> "rkey_" + operation + "_over_by_one";
            case MADE_UP -> transport == UC ? "uc_bad_rkey/" + operation : fault.scenario("rkey", operation);
            case OTHER_DOMAIN, BEFORE_THE_START -> fault.scenario("rkey", operation);
        };
    }

    private static Source sourceFor(Transport transport, Operation operation) {
        return transport == RC && operation == WRITE_IMM ? RECOLLECTION : SOFT_ROCE;
    }

    private static Setup without(Transport transport, Access right) {
        Set<Access> rights = EnumSet.of(REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC);
        rights.remove(right);
        return Setup.of(transport).b(spec -> spec.remoteAccess(rights));
    }

    private static void addMissingRights(Catalog cases, Transport transport, Operation operation) {
        String right = Catalog.label(operation.right()).replace("remote_", "") + "/" + operation;
        cases.on(transport, "access_mr_no_" + right, sourceFor(transport, operation), (rig, a, b) -> {
            Set<Access> rights = rig.usualRights();
            rights.remove(operation.right());
            expectRefused(
                    rig,
                    a,
                    operation,
                    rig.own(rig.domain().register(b.region.segment(), rights)).remote());
        });
        cases.on(without(transport, operation.right()), "access_qp_no_" + right, SOFT_ROCE, (rig, a, b) -> {
            if (transport == UC) {
                expectRefused(rig, a, operation, b.region.remote());
                return;
            }
            b.prepareFor(operation);
            a.post(1, operation);
            a.sends.take(1, REM_INV_REQ_ERR, REM_ACCESS_ERR);
            expectBothFailedUntouched(a);
        });
    }

    private static void expectRefused(Rig rig, End a, Operation operation, RemoteRegion target) {
        End b = a.peer();
        b.receive(101, End.PAGE_BYTES, 64);
        a.post(a.add(1, operation, target));
        if (a.qp.transport() == UC) {
            expectDroppedInSilence(rig, a);
            return;
        }
        a.sends.expect(1, REM_ACCESS_ERR);
        if (operation == WRITE_IMM) {
            b.receives.expect(101, LOC_ACCESS_ERR, LOC_PROT_ERR);
        } else {
            b.receives.expect(101, WR_FLUSH_ERR);
            rig.expectEvent(QP_ACCESS_ERR, b.qp);
        }
        expectBothFailedUntouched(a);
    }

    private static void expectDroppedInSilence(Rig rig, End a) {
        End b = a.peer();
        a.sends.expect(1, SUCCESS);
        a.post(a.add(2, SEND, 0));
        rig.expect("what used the receive", b.receives.success(101).opcode(), Opcode.RECEIVE);
        b.expectState(RTS);
        b.memory.expect();
    }

    static void expectBothFailedUntouched(End a) {
        for (End end : List.of(a, a.peer())) {
            end.expectState(ERR);
            end.memory.expect();
        }
    }
}
