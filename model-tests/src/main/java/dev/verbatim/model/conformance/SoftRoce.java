package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.verbs.CompletionStatus.LOC_QP_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.CompletionStatus.REM_OP_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;

import java.util.List;

/** The known deviations of Linux's software RoCE driver, as seen on kernel 6.12. docs/conformance.md explains each. */
final class SoftRoce {
    static final List<Deviation> DEVIATIONS = List.of(
            Deviation.named("local-error-is-a-flush")
                    .seen(
                            "../(lkey_.*|ud_bad_lkey|both_keys_bad|unsignaled_failure)[_/](send|write)(_imm)?",
                            "A's request 1",
                            WR_FLUSH_ERR)
                    .seen("rc/(lkey_bad_second_buffer|flush_local_error)|u./sqe_.*", "A's request 1", WR_FLUSH_ERR)
                    .seen("rc/flush_local_error", "A's request 2", WR_FLUSH_ERR),
            Deviation.named("no-sqe-state")
                    .seen("u./((lkey_|ud_bad_lkey).*(send|write)(_imm)?|sqe_.*)", "A's state", ERR),
            Deviation.named("bad-receive-status")
                    .seen("../(lkey_.*recv.*|destroy_mr_under_recv)", "B's receive 101", LOC_QP_OP_ERR),
            Deviation.named("short-receive-status")
                    .seen("rc/(srq_)?recv_too_small.*", "A's request 1", REM_OP_ERR)
                    .seen(".c/(srq_)?recv_too_small.*", "B's receive 101", LOC_QP_OP_ERR),
            Deviation.named("no-access-error-event")
                    .seen("rc/(rkey_.*|access_mr_.*|srq_bad_rkey)", "QP_ACCESS_ERR raised", false),
            Deviation.named("requester-status-on-a-receive")
                    .seen("rc/(rkey_|access_mr_).*write_imm.*", "B's receive 101", REM_ACCESS_ERR),
            Deviation.named("no-established-event").seen(".c/post_recv_in_init", "COMM_EST raised", false),
            Deviation.named("misaligned-atomic-refused-at-post").seen("rc/atomic_misaligned/.*", "the post", INVALID),
            Deviation.named("retry-count-7-is-endless").seen("rc/peer_gone_retry_7", "A's request 1", NOTHING),
            Deviation.named("sqd-does-not-resume").seen("rc/post_send_in_sqd", "A's request 1", NOTHING),
            Deviation.named("receive-in-err-is-held").seen("../post_recv_in_err", "B's receive 101", NOTHING),
            Deviation.named("send-slots-free-without-a-poll")
                    .seen("../limit_sq_(unsignaled_only|never_polled)", "a post with every slot unpolled", ACCEPTED),
            Deviation.named("overrun-queue-lives-on").seen("cq/cq_overrun", "a later completion", SUCCESS),
            Deviation.named("failure-is-not-solicited")
                    .seen("channel/notify_solicited_error/.*", "the channel's event", NOTHING),
            Deviation.named("oversized-datagram-succeeds").seen("ud/ud_over_mtu", "A's request 1", SUCCESS),
            Deviation.named("short-datagram-receive-is-kept").seen("ud/ud_no_room_for_grh", "B's receive 101", NOTHING),
            Deviation.named("no-controlled-qkey").seen("ud/ud_qkey_high_bit", "B's receive 101", NOTHING),
            Deviation.named("window-range-unchecked").seen("rc/mw2_(bounds|outside)/.*", "A's request 1", SUCCESS),
            Deviation.named("invalidated-key-unreported").seen("rc/mw2_send_with_inv", "the invalidated key", NOTHING),
            Deviation.named("bind-error-is-a-flush").seen("rc/mw_bind_.*", "B's request 2", WR_FLUSH_ERR));

    /** No maker has this identifier; the driver reports it for want of one. */
    static final int VENDOR_ID = 0xFF_FFFF;

    private SoftRoce() {}
}
