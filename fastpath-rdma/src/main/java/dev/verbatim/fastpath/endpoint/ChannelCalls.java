package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.rendezvous.Operation;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the user's calls on a channel share: checking its stage, and waiting. */
abstract class ChannelCalls {
    final ProgressEngine engine;
    final Host host;
    final Duration defaultTimeout;

    ChannelCalls(ProgressEngine engine) {
        this.engine = engine;
        this.host = engine.resources().host();
        this.defaultTimeout = engine.resources().config().get(Setting.TIMEOUT);
    }

    abstract Lifecycle lifecycle();

    /** Returns the session of an open channel, null while it connects, and throws once it is ending. */
    final @Nullable Session sessionIfOpen() {
        engine.checkUsable();
        return switch (lifecycle().state()) {
            case CONNECTING -> null;
            case OPEN -> lifecycle().session();
            case CLOSING, CLOSED -> throw lifecycle().unusable();
        };
    }

    /** Takes one step of a wait for room, after which nothing has been started. */
    final void awaitRoom(long deadlineNanos) {
        if (!engine.step(deadlineNanos)) {
            throw timedOut(
                    "had no room in time, so nothing was sent; the peer is slow or is not polling",
                    lifecycle().describeStall());
        }
    }

    /** Waits for an operation. The user's memory must be free on return, so giving up means closing the channel. */
    final void await(Operation operation, long deadlineNanos) {
        try {
            while (!operation.isDone()) {
                if (!engine.step(deadlineNanos) && !operation.isDone()) {
                    lifecycle()
                            .abort(lifecycle()
                                    .missed(
                                            Kind.TIMED_OUT,
                                            "was aborted, since a transfer did not finish in time: " + operation));
                    // The abort may find the operation complete, but the caller must learn that the channel is gone.
                    throw lifecycle().unusable();
                }
            }
        } catch (Throwable problem) {
            lifecycle().abort(CloseReason.ofWait(problem));
            throw problem;
        }
        if (!operation.succeeded()) {
            throw lifecycle().unusable();
        }
    }

    final VerbsException timedOut(String what, String outstanding) {
        return new VerbsException(
                VerbsException.Reason.TIMED_OUT, "the channel to " + lifecycle().peerName() + " " + what + outstanding);
    }
}
