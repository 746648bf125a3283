package dev.verbatim.verbs;

/**
 * How a work request ended. The names are those of {@code ibv_wc_status}, without the prefix; {@link #meaning()}
 * explains each.
 */
public enum CompletionStatus {
    SUCCESS("it succeeded"),
    LOC_LEN_ERR("the message does not fit the receive buffer, or is longer than the port allows"),
    LOC_QP_OP_ERR("the request does not agree with how the queue pair is set up"),
    LOC_PROT_ERR("a local buffer is not inside a live region of this protection domain with the rights needed"),
    WR_FLUSH_ERR("the queue pair had already failed; the request may or may not have taken effect"),
    MW_BIND_ERR("the window could not be bound or invalidated; check BIND_WINDOW, and that it was unbound"),
    BAD_RESP_ERR("the peer sent a response that does not match the request"),
    LOC_ACCESS_ERR("the peer's WRITE with immediate data failed a check on local memory"),
    REM_INV_REQ_ERR("the peer refused the request; check its rights, receive size, MTU, read depth and alignment"),
    REM_ACCESS_ERR("the peer refused the remote key, range or rights"),
    REM_OP_ERR("the peer could not carry out the request, often because its receive buffer is invalid"),
    RETRY_EXC_ERR("the peer did not answer; check that it is alive, is in RTR or RTS, and has the right address"),
    RNR_RETRY_EXC_ERR("the peer had no receive posted; post receives earlier, or raise the RNR retry count"),
    REM_ABORT_ERR("the peer aborted the operation"),
    FATAL_ERR("the device failed"),
    RESP_TIMEOUT_ERR("the response timed out"),
    GENERAL_ERR("the device reported another error; see the vendor error");

    private final String meaning;

    CompletionStatus(String meaning) {
        this.meaning = meaning;
    }

    /** Returns what the status means and, where there is one, the usual cure. */
    public String meaning() {
        return meaning;
    }
}
