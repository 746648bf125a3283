package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.rendezvous.LandingFailure;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.WorkFailedException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Why a channel is ending.
 *
 * @param what a phrase that follows the channel's name
 * @param source the exception behind it, if there is one
 * @param outstanding indented lines on what a missed deadline left, or nothing
 */
record CloseReason(Kind kind, String what, @Nullable Throwable source, String outstanding) {
    static final CloseReason DISCONNECTED =
            new CloseReason(Kind.DISCONNECTED, "was lost: the peer died or aborted", null);

    CloseReason(Kind kind, String what) {
        this(kind, what, null);
    }

    CloseReason(Kind kind, String what, @Nullable Throwable source) {
        this(kind, what, source, "");
    }

    static CloseReason of(Throwable failure) {
        return switch (failure) {
            case ProtocolViolation _ ->
                new CloseReason(Kind.PROTOCOL_VIOLATION, "was closed: the peer sent " + failure.getMessage(), failure);
            case LandingFailure landing ->
                new CloseReason(
                        Kind.LOCAL_FAILURE,
                        "failed, since its Landing threw " + landing.getCause(),
                        landing.getCause());
            case WorkFailedException work
            when work.status() == CompletionStatus.RETRY_EXC_ERR ->
                new CloseReason(Kind.UNREACHABLE, "was lost: " + work.getMessage(), work);
            case VerbsException work
            when work.reason() == VerbsException.Reason.WORK_FAILED ->
                new CloseReason(Kind.WORK_FAILED, "failed: " + work.getMessage(), work);
            default -> new CloseReason(Kind.LOCAL_FAILURE, "failed on this side: " + failure, failure);
        };
    }

    /** Explains why the connection manager gave up. */
    static CloseReason ofSetUp(VerbsException failure) {
        if (failure instanceof ConnectionRejectedException rejection) {
            // The peer's text goes into logs, so only printable characters pass.
            String reason = new String(rejection.privateData(), StandardCharsets.US_ASCII).replaceAll("[^ -~]", "");
            return new CloseReason(
                    Kind.REJECTED, "was refused: " + (reason.isEmpty() ? failure.getMessage() : reason), failure);
        }
        Kind kind = switch (failure.reason()) {
            case TIMED_OUT -> Kind.TIMED_OUT;
            case UNREACHABLE, NOT_FOUND -> Kind.UNREACHABLE;
            case REJECTED -> Kind.REJECTED;
            case DISCONNECTED -> Kind.DISCONNECTED;
            default -> Kind.LOCAL_FAILURE;
        };
        return new CloseReason(kind, "could not be opened: " + failure.getMessage(), failure);
    }

    /** Explains a wait that an exception has cut short. */
    static CloseReason ofWait(Throwable failure) {
        return failure instanceof VerbsException verbs && verbs.reason() == VerbsException.Reason.INTERRUPTED
                ? new CloseReason(
                        Kind.INTERRUPTED, "was aborted, since the thread that waited for it was interrupted", failure)
                : of(failure);
    }

    /** Returns whether it is also how the connection goes at an orderly end. */
    boolean isLossOfConnection() {
        return kind == Kind.DISCONNECTED
                || kind == Kind.UNREACHABLE
                || kind == Kind.CLOSED
                || (source instanceof WorkFailedException work && work.status() == CompletionStatus.WR_FLUSH_ERR);
    }
}
