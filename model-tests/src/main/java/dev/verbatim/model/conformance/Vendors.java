package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;

import dev.verbatim.verbs.DeviceInfo;
import java.util.List;
import java.util.Map;

/**
 * The known deviations of each maker's devices. Those of adapters were read in Linux 6.12, rdma-core and
 * google/rdma-unit-test, and none was seen. docs/conformance.md explains each.
 */
final class Vendors {
    private static final String RDMA_UNIT_TEST = "google/rdma-unit-test";
    private static final String REUSES = "../(modify_to_.*reset.*|flush_modify_to_reset)";

    private static final Deviation NO_SENDS_WITHOUT_RTS = Deviation.read("no-sends-without-rts", "providers/mlx5/qp.c")
            .seen("../post_send_in_err_before_rts", "the post", "IllegalStateException");

    // The driver reports RESET and then refuses INIT. The simulator's profile says ERR at once.
    private static final Deviation NO_REUSE_AFTER_RESET = Deviation.read("no-reuse-after-reset", "hw/irdma/verbs.c")
            .seen(REUSES, "the step to INIT after a reset", INVALID)
            .seen(REUSES, "the state after a reset", ERR);

    private static final Deviation NO_ESTABLISHED_EVENT = Deviation.read(
                    "no-established-event", "hw/irdma and hw/bnxt_re")
            .seen("rc/post_recv_in_init", "COMM_EST raised", false);

    private static final Deviation NO_LAST_RECEIVE_EVENT = Deviation.read("no-last-receive-event", "hw/bnxt_re/main.c")
            .seen("../srq_last_wqe", "QP_LAST_WQE_REACHED raised", false);

    private static final Deviation NO_INLINE_GRANTED = Deviation.read("no-inline-granted", "sw/rdmavt/qp.c")
            .seen("../limit_granted_caps", "the inline bytes granted", 0);

    private static final List<Deviation> CONNECTX = List.of(
            Deviation.read("bind-rights-unchecked", "providers/mlx5/qp.c")
                    .seen("rc/mw_bind_(not_allowed|writable_needs_local_write)", "B's request 2", SUCCESS),
            Deviation.read("bound-region-closes", RDMA_UNIT_TEST)
                    .seen("rc/mw_dereg_bound_mr", "deregistering", ACCEPTED),
            Deviation.read("no-atomics-through-windows", RDMA_UNIT_TEST)
                    .seen("rc/mw2_grants/fetch_add", "A's request 1", REM_ACCESS_ERR),
            Deviation.read("oversized-datagram-succeeds", "hw/mlx5/qp.c")
                    .seen("ud/ud_over_mtu", "A's request 1", SUCCESS)
                    .seen("ud/ud_over_mtu", "B's receive unexpected", "101 " + SUCCESS),
            Deviation.read("small-receive-key-unchecked", "providers/mlx5/cq.c")
                    .seen(".c/lkey_bad_recv/small", "B's receive 101", SUCCESS),
            NO_SENDS_WITHOUT_RTS,
            Deviation.read("no-completion-in-err", RDMA_UNIT_TEST)
                    .seen("rc/(peer_in_err/.*|peer_gone_retry_.|post_send_in_err)", "A's request 1", NOTHING));

    private static final List<Deviation> E810 = List.of(
            NO_REUSE_AFTER_RESET,
            Deviation.read("queue-pair-rights-ignored", "hw/irdma/verbs.c")
                    .seen("rc/(access_qp_no_(write|read)/.*|zero_write_qp_no_write)", "A's request 1", SUCCESS)
                    .seen("rc/rights_change_in_rts", "A's request 2", SUCCESS),
            Deviation.read("read-depth-0-ignored", "hw/irdma/verbs.c")
                    .seen("rc/access_no_dest_rd_atomic/read", "A's request 1", SUCCESS),
            NO_ESTABLISHED_EVENT);

    private static final List<Deviation> OMNI_PATH = List.of(
            NO_INLINE_GRANTED,
            Deviation.read("local-error-refused-at-post", "sw/rdmavt/qp.c")
                    .seen(
                            "../(lkey_(?!.*recv).*|(ud_bad_lkey|both_keys_bad|unsignaled_failure)/.*|sqe_.*"
                                    + "|flush_local_error|ud_over_mtu)",
                            "the post",
                            INVALID),
            Deviation.read("send-slots-free-without-a-poll", "sw/rdmavt/qp.c")
                    .seen("../limit_sq_(unsignaled_only|never_polled)", "a post with every slot unpolled", ACCEPTED));

    /** By vendor id. A device's name is its owner's choice. */
    static final Map<Integer, List<Deviation>> DEVIATIONS = Map.of(
            0x02C9,
            CONNECTX,
            0x8086,
            E810,
            0x14E4,
            List.of(NO_ESTABLISHED_EVENT, NO_LAST_RECEIVE_EVENT),
            0x1175,
            OMNI_PATH,
            // The simulator's profile "portable".
            0xFF_FFFE,
            List.of(NO_INLINE_GRANTED, NO_REUSE_AFTER_RESET, NO_SENDS_WITHOUT_RTS, NO_ESTABLISHED_EVENT),
            SoftRoce.VENDOR_ID,
            SoftRoce.DEVIATIONS);

    private Vendors() {}

    static List<Deviation> deviationsOf(DeviceInfo device) {
        return DEVIATIONS.getOrDefault(device.vendorId(), List.of());
    }
}
