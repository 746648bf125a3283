package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.WorkFailedException;
import org.jspecify.annotations.Nullable;

/** Why a channel ends: the cause that counts while it is ending, and then the failure, if any, that its user is told. */
final class CloseStatus {
    private final String peerName;
    private @Nullable CloseReason cause;
    private @Nullable ChannelException failure;

    CloseStatus(String peerName) {
        this.peerName = peerName;
    }

    @Nullable
    ChannelException failure() {
        return failure;
    }

    boolean hasCause() {
        return cause != null;
    }

    /** Returns false after a violation or a local failure, when packets would meet a state that is unsound. */
    boolean isStateSound() {
        return cause == null || cause.isLossOfConnection();
    }

    /** Keeps the first cause, unless that is a lost connection which a violation or a refused request explains. */
    void note(CloseReason why) {
        boolean refused =
                why.source() instanceof WorkFailedException work && work.status() == CompletionStatus.REM_ACCESS_ERR;
        if (cause == null || (cause.isLossOfConnection() && (refused || why.kind() == Kind.PROTOCOL_VIOLATION))) {
            cause = why;
        }
    }

    /** Replaces whatever cause there was. */
    void overrule(CloseReason why) {
        cause = why;
    }

    /** Notes a failure of the teardown, which matters only if the end would have been orderly. */
    void noteTeardownFailure(RuntimeException problem) {
        if (requireNonNull(cause).kind() == Kind.CLOSED) {
            cause = CloseReason.of(problem);
        }
    }

    /** Decides, once the rails are gone, whether the end was a failure. A cause must have been noted. */
    void decide(@Nullable Session ended) {
        CloseReason why = requireNonNull(cause);
        if (ended == null) {
            failure = explain(why, "");
        } else if (!why.isLossOfConnection() || !ended.endedInOrder()) {
            boolean unread = why.isLossOfConnection() && ended.closeHandshake.peerLeft();
            failure = explain(
                    unread
                            ? new CloseReason(
                                    Kind.DISCONNECTED, "was closed by the peer before it had taken everything")
                            : why,
                    ended.describeLoss());
        }
    }

    /** Replaces the decision, for a cause that has come to light after the end. */
    void reverse(CloseReason why) {
        cause = why;
        failure = explain(why, "");
    }

    /** Says in one line how the channel ended. */
    String summary() {
        return failure == null
                ? "the channel to " + peerName + " has ended in order"
                : failure.kind() + ": "
                        + requireNonNull(failure.getMessage())
                                .lines()
                                .findFirst()
                                .orElseThrow();
    }

    /** Returns a new exception for a caller who finds the channel ending or ended. */
    ChannelException refusal(boolean closed, boolean peerHasClosed) {
        if (failure != null) {
            return new ChannelException(failure.kind(), failure.getMessage(), failure.getCause());
        }
        if (cause == null || closed || peerHasClosed) {
            return explain(new CloseReason(Kind.CLOSED, closed ? "is closed" : "is closing"), "");
        }
        return explain(cause, "");
    }

    private ChannelException explain(CloseReason why, String loss) {
        return new ChannelException(
                why.kind(), "the channel to " + peerName + " " + why.what() + loss + why.outstanding(), why.source());
    }
}
