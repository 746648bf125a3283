package dev.verbatim.fastpath;

import dev.verbatim.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A channel could not be opened, has failed, or is closed. The message names the peer and the cause. */
public final class ChannelException extends VerbsException {
    private static final long serialVersionUID = 1;

    /** Why a channel ended. */
    public enum Kind {
        /** It ended, or is ending, in order. */
        CLOSED(Reason.DISCONNECTED),
        /** It was aborted on this side. */
        ABORTED(Reason.DISCONNECTED),
        /** The peer refused to connect, or nothing listens there. */
        REJECTED(Reason.REJECTED),
        /** The peer's device does not answer. */
        UNREACHABLE(Reason.UNREACHABLE),
        /** The peer died or aborted, or closed without taking all that was sent. */
        DISCONNECTED(Reason.DISCONNECTED),
        /** The peer's code has not answered for {@link Setting#PEER_TIMEOUT}. */
        PEER_SILENT(Reason.TIMED_OUT),
        /** Connecting, closing or a transfer missed its deadline. */
        TIMED_OUT(Reason.TIMED_OUT),
        /** A thread was interrupted in the middle of a transfer. */
        INTERRUPTED(Reason.INTERRUPTED),
        /** The peer sent something that the protocol forbids. */
        PROTOCOL_VIOLATION(Reason.INVALID),
        /** A work request failed, for instance on a revoked handle. */
        WORK_FAILED(Reason.WORK_FAILED),
        /** Something on this side failed: the device, an allocation, the user's memory or the {@link Landing}. */
        LOCAL_FAILURE(Reason.DEVICE_FAILED);

        private final Reason reason;

        Kind(Reason reason) {
            this.reason = reason;
        }
    }

    private final Kind kind;

    /** Creates an exception. */
    public ChannelException(Kind kind, String message, @Nullable Throwable cause) {
        super(kind.reason, message, cause);
        this.kind = kind;
    }

    /** Returns why the channel ended. */
    public Kind kind() {
        return kind;
    }
}
