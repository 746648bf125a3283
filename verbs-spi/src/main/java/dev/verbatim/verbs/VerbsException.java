package dev.verbatim.verbs;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The device, the system or the network refused or failed. The message gives the cause and, if there is one, the cure. */
public class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of failure, for code that reacts to it. */
    public enum Reason {
        /** The platform, the library or the device lacks the feature. */
        NOT_SUPPORTED,
        /** No such provider, device, active port, GID, address or host name. */
        NOT_FOUND,
        /** In use by something else, or not permitted to this user. */
        BUSY,
        /** The device or the system has no more of something. */
        OUT_OF_RESOURCES,
        /** No more memory may be pinned; deregistering some helps. */
        PIN_LIMIT,
        /** The pages are unmapped, or do not allow the access asked for. */
        BAD_MEMORY,
        /** The device refused a value that the common checks let through. */
        INVALID,
        /** The device or one of its queues is broken. */
        DEVICE_FAILED,
        /** A work request completed with an error; see {@link WorkFailedException}. */
        WORK_FAILED,
        /** There is no route to the peer, or it does not answer. */
        UNREACHABLE,
        /** The peer refused the connection, or nothing listens there; see {@link ConnectionRejectedException}. */
        REJECTED,
        /** The connection has ended. */
        DISCONNECTED,
        /** A deadline passed. */
        TIMED_OUT,
        /** The waiting thread was interrupted. Its interrupt flag is still set. */
        INTERRUPTED
    }

    private final Reason reason;

    /** Creates an exception with no cause. */
    public VerbsException(Reason reason, String message) {
        this(reason, message, null);
    }

    /** Creates an exception with a cause. */
    public VerbsException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the kind of failure. */
    public Reason reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNullElse(super.getMessage(), reason.name());
    }
}
