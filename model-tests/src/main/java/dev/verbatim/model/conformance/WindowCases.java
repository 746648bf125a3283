package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.FETCH_ADD;
import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.Access.BIND_WINDOW;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.CompletionStatus.LOC_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_QP_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.MW_BIND_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.VerbsException.Reason.BUSY;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.RemoteRegion;
import java.util.List;

/** Memory windows of type 2. B binds a window to the first 64 bytes of its memory, and A uses it. */
final class WindowCases {
    private static final int WINDOW_BYTES = 64;

    private WindowCases() {}

    /** A window and the region under it, which grants peers nothing by itself. */
    private record Grant(MemoryRegion region, MemoryWindow window, End owner) {
        static Grant create(Rig rig, End owner, Access... regionRights) {
            rig.require(Capability.MEMORY_WINDOWS);
            MemoryRegion region = rig.own(rig.domain().register(owner.region.segment(), regionRights));
            return new Grant(region, rig.own(rig.domain().createWindow()), owner);
        }

        static Grant bound(Rig rig, End owner, Access right) {
            Grant grant = create(rig, owner, LOCAL_WRITE, BIND_WINDOW);
            grant.postBind(1, right);
            rig.expect("the opcode", owner.sends.success(1).opcode(), Opcode.BIND_WINDOW);
            return grant;
        }

        void postBind(long id, Access right) {
            owner.post(owner.batch
                    .bind(id, window, region, 0, WINDOW_BYTES, Access.setOf(right))
                    .flags(SIGNALED));
        }

        void invalidate(long id) {
            owner.post(owner.batch.invalidate(id, window.remoteKey()).flags(SIGNALED));
            owner.sends.success(id);
        }

        RemoteRegion remote() {
            return window.remote();
        }
    }

    static void addTo(Catalog cases) {
        for (Operation operation : List.of(WRITE, READ, FETCH_ADD)) {
            addAccess(cases, operation);
        }
        cases.on(UC, "mw2_grants/write", RECOLLECTION, (rig, a, b) -> {
            a.post(a.add(1, WRITE, Grant.bound(rig, b, REMOTE_WRITE).remote()));
            TransferCases.expectTransfer(rig, a, WRITE, WINDOW_BYTES);
        });
        addRevoking(cases);
        addBadBinds(cases);
    }

    private static void addAccess(Catalog cases, Operation operation) {
        cases.on(RC, "mw2_grants/" + operation, MANUAL_PAGE, (rig, a, b) -> {
            rig.require(operation != FETCH_ADD || rig.device.supports(Capability.ATOMICS), "ATOMICS");
            long before = b.memory.word(0);
            a.post(a.add(1, operation, Grant.bound(rig, b, operation.right()).remote()));
            if (operation == FETCH_ADD) {
                a.sends.success(1);
                rig.eventually("the word has changed", () -> b.memory.word(0) != before, true);
            } else {
                TransferCases.expectTransfer(rig, a, operation, WINDOW_BYTES);
            }
        });
        cases.on(
                RC,
                "mw2_lacks_the_right/" + operation,
                RECOLLECTION,
                (rig, a, b) -> expectRefused(
                        a,
                        operation,
                        Grant.bound(rig, b, operation == READ ? REMOTE_WRITE : REMOTE_READ)
                                .remote()));
        addBeyond(cases, "mw2_outside/" + operation, operation, End.PAGE_BYTES);
        if (!operation.isAtomic()) {
            addBeyond(cases, "mw2_bounds/" + operation, operation, 1);
        }
    }

    private static void addBeyond(Catalog cases, String scenario, Operation operation, int offset) {
        cases.on(RC, scenario, RECOLLECTION, (rig, a, b) -> {
            RemoteRegion window = Grant.bound(rig, b, operation.right()).remote();
            a.post(a.add(1, operation, new RemoteRegion(window.address() + offset, WINDOW_BYTES, window.key())));
            a.sends.take(1, REM_ACCESS_ERR);
            RemoteAccessCases.expectBothFailedUntouched(a);
        });
    }

    private static void addRevoking(Catalog cases) {
        cases.on(RC, "mw2_serves_the_binding_qp_only", RECOLLECTION, (rig, _, b) -> {
            expectRefused(
                    Setup.of(RC).build(rig),
                    WRITE,
                    Grant.bound(rig, b, REMOTE_WRITE).remote());
            b.memory.expect();
        });
        cases.on(RC, "mw2_local_invalidate", MANUAL_PAGE, (rig, a, b) -> {
            Grant grant = Grant.bound(rig, b, REMOTE_WRITE);
            grant.invalidate(2);
            expectRefused(a, WRITE, grant.remote());
        });
        cases.on(RC, "mw2_send_with_inv", RDMA_UNIT_TEST, (rig, a, b) -> {
            RemoteRegion window = Grant.bound(rig, b, REMOTE_WRITE).remote();
            b.qp.postReceive(101);
            a.post(a.add(9, SEND, 0).invalidating(window.key()));
            a.sends.success(9);
            int named = b.receives.success(101).invalidatedKey();
            rig.expect("the invalidated key", named == Completions.ABSENT ? NOTHING : named, window.key());
            expectRefused(a, WRITE, window);
        });
        cases.on(RC, "mw2_rebind_gives_a_new_key", MANUAL_PAGE, (rig, a, b) -> {
            Grant grant = Grant.bound(rig, b, REMOTE_WRITE);
            RemoteRegion first = grant.remote();
            grant.invalidate(2);
            grant.postBind(3, REMOTE_WRITE);
            b.sends.success(3);
            a.post(a.add(1, WRITE, grant.remote()));
            TransferCases.expectTransfer(rig, a, WRITE, WINDOW_BYTES);
            expectRefused(a, WRITE, first);
        });
        cases.on(RC, "mw2_closing_revokes", MANUAL_PAGE, (rig, a, b) -> {
            Grant grant = Grant.bound(rig, b, REMOTE_WRITE);
            RemoteRegion window = grant.remote();
            grant.window().close();
            expectRefused(a, WRITE, window);
        });
        cases.on(RC, "mw_dereg_bound_mr", MANUAL_PAGE, (rig, a, b) -> {
            Grant grant = Grant.bound(rig, b, REMOTE_WRITE);
            rig.insist("deregistering", Rig.outcomeOf(grant.region()::close), BUSY);
            a.post(a.add(1, WRITE, grant.remote()));
            a.sends.expect(1, SUCCESS);
            grant.invalidate(2);
            rig.expect("deregistering once unbound", Rig.outcomeOf(grant.region()::close), ACCEPTED);
        });
        // The requester may have been acknowledged already, and devices differ in the receive's status.
        cases.on(RC, "inv_ordinary_mr", SOFT_ROCE, (rig, a, b) -> {
            rig.require(Capability.MEMORY_WINDOWS);
            b.receive(101);
            a.post(a.add(1, SEND).invalidating(b.region.remoteKey()));
            a.sends.expect(1, SUCCESS, REM_ACCESS_ERR, REM_INV_REQ_ERR, REM_OP_ERR);
            b.receives.expect(
                    101,
                    REM_INV_REQ_ERR,
                    REM_ACCESS_ERR,
                    MW_BIND_ERR,
                    LOC_ACCESS_ERR,
                    LOC_PROT_ERR,
                    LOC_QP_OP_ERR,
                    WR_FLUSH_ERR);
            b.expectState(ERR);
        });
    }

    private static void addBadBinds(Catalog cases) {
        cases.on(
                RC,
                "mw_bind_not_allowed",
                RECOLLECTION,
                (rig, _, b) -> expectBindFails(Grant.create(rig, b, LOCAL_WRITE)));
        cases.on(
                RC,
                "mw_bind_writable_needs_local_write",
                MANUAL_PAGE,
                (rig, _, b) -> expectBindFails(Grant.create(rig, b, BIND_WINDOW)));
        cases.on(
                RC,
                "mw_bind_while_bound",
                RECOLLECTION,
                (rig, _, b) -> expectBindFails(Grant.bound(rig, b, REMOTE_WRITE)));
        // Not every device checks the range, so the library may do it first.
        cases.on(RC, "mw_bind_outside_the_region", CONTRACT, (rig, _, b) -> {
            Grant grant = Grant.create(rig, b, LOCAL_WRITE, BIND_WINDOW);
            String posted = Rig.outcomeOf(() -> b.post(b.batch
                    .bind(1, grant.window(), grant.region(), End.MEMORY_BYTES - 8, 9, Access.setOf(REMOTE_READ))
                    .flags(SIGNALED)));
            rig.expect("the post", posted, ACCEPTED, "IndexOutOfBoundsException");
            if (posted.equals(ACCEPTED)) {
                b.sends.expect(1, MW_BIND_ERR);
            }
        });
    }

    private static void expectBindFails(Grant grant) {
        grant.postBind(2, REMOTE_WRITE);
        End owner = grant.owner();
        if (owner.sends.expect(2, MW_BIND_ERR) != SUCCESS) {
            owner.expectState(ERR);
        }
    }

    private static void expectRefused(End a, Operation operation, RemoteRegion target) {
        a.post(a.add(2, operation, target));
        a.sends.expect(2, REM_ACCESS_ERR);
        RemoteAccessCases.expectBothFailedUntouched(a);
    }
}
