package dev.verbatim.fastpath.wire;

/** The peer sent something that the protocol forbids. It ends that peer's channel and nothing else. */
public final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProtocolViolation(String what) {
        super(what);
    }

    public ProtocolViolation(String what, Throwable cause) {
        super(what, cause);
    }
}
