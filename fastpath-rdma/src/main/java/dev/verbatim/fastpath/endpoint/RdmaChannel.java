package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counters;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.verbs.PathSettings;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The user's view of a channel: receiving and closing here, and the other calls in its superclasses. */
public final class RdmaChannel extends AccessCalls implements Channel {
    final Lifecycle lifecycle;

    private final Endpoint endpoint;
    private final InetSocketAddress remoteAddress;
    private final long greeting;
    private @Nullable Object attachment;

    RdmaChannel(
            Endpoint endpoint,
            ProgressEngine engine,
            ChannelTable channels,
            InetSocketAddress remote,
            long greeting,
            boolean accepted) {
        super(engine);
        this.endpoint = endpoint;
        this.remoteAddress = remote;
        this.greeting = greeting;
        this.lifecycle = new Lifecycle(engine, channels, this, remote, accepted);
    }

    @Override
    Lifecycle lifecycle() {
        return lifecycle;
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public long greeting() {
        return greeting;
    }

    @Override
    public State state() {
        return lifecycle.state();
    }

    @Override
    public Optional<ChannelException> failure() {
        engine.resources().guard().look();
        if (lifecycle.isClosed()) {
            lifecycle.events().markEndKnown();
        }
        return Optional.ofNullable(lifecycle.failure());
    }

    @Override
    public void attach(@Nullable Object value) {
        try (var _ = engine.enter()) {
            attachment = value;
        }
    }

    @Override
    public @Nullable Object attachment() {
        return attachment;
    }

    @Override
    public RetainedMessage receive(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            // Credit for the messages that were closed since the last call must not wait until this inbox is empty.
            engine.followUp();
            RetainedMessage message = take();
            for (long deadline = message == null ? host.deadlineAfter(timeout) : 0; message == null; ) {
                boolean inTime = engine.step(deadline);
                message = take();
                if (message == null && !inTime) {
                    throw timedOut("brought no message within " + timeout, lifecycle.describeOutstanding());
                }
            }
            return message;
        }
    }

    @Override
    public @Nullable RetainedMessage tryReceive() {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            engine.followUp();
            RetainedMessage message = take();
            if (message != null) {
                return message;
            }
            engine.progress();
            return take();
        }
    }

    @Override
    public void pause() {
        try (var _ = engine.enter()) {
            lifecycle.events().setPaused(true);
        }
    }

    @Override
    public void resume() {
        try (var _ = engine.enter()) {
            lifecycle.events().setPaused(false);
        }
    }

    @Override
    public Counters counters() {
        return lifecycle.counters();
    }

    @Override
    public void startShutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            lifecycle.startClosing(timeout, false);
        }
    }

    @Override
    public void shutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            startShutdown(timeout);
            awaitShutdown();
        }
    }

    @Override
    public void abort() {
        try (var _ = engine.enter()) {
            if (!lifecycle.isClosed()) {
                engine.checkUsable();
                lifecycle.abort(new CloseReason(Kind.ABORTED, "was aborted"));
            }
            lifecycle.events().discardMessages();
            lifecycle.events().signal();
        }
    }

    @Override
    public void close() {
        try (var _ = engine.enter()) {
            if (startLeaving()) {
                awaitLeft();
            }
        }
    }

    @Override
    public String toString() {
        return "channel to " + lifecycle.peerName() + " (" + state() + ")";
    }

    /** Returns the path of its first rail. It must have opened. */
    public PathSettings path() {
        try (var _ = engine.enter()) {
            return lifecycle.path();
        }
    }

    /** Waits until the channel has opened, in place of the event. */
    public void awaitOpen() {
        lifecycle.events().markAnnounced();
        try {
            while (!lifecycle.hasOpened() && !lifecycle.isClosed()) {
                engine.step(Long.MAX_VALUE);
            }
        } catch (Throwable problem) {
            lifecycle.abort(CloseReason.ofWait(problem));
            lifecycle.events().silence();
            throw problem;
        }
        if (!lifecycle.hasOpened()) {
            lifecycle.events().silence();
            throw lifecycle.unusable();
        }
    }

    /** Waits for the end of a shutdown that has begun, and throws unless it was orderly. */
    public void awaitShutdown() {
        awaitClosed();
        if (lifecycle.failure() != null) {
            throw lifecycle.unusable();
        }
    }

    /** Begins what {@link #close()} does, and returns whether there is anything to wait for or to report. */
    public boolean startLeaving() {
        if (!lifecycle.isClosed()) {
            engine.checkUsable();
        }
        lifecycle.startClosing(defaultTimeout, true);
        ChannelEvents events = lifecycle.events();
        ChannelException failure = lifecycle.failure();
        boolean failedUnseen =
                failure != null && failure.kind() != Kind.ABORTED && !events.isSilenced() && !events.isEndKnown();
        events.silence();
        return !lifecycle.isClosed() || failedUnseen;
    }

    /** Finishes what {@link #close()} does. */
    public void awaitLeft() {
        awaitClosed();
        ChannelException failure = lifecycle.failure();
        Session session = lifecycle.session();
        if (failure == null || session == null) {
            return;
        }
        boolean doubtIsNews = session.hasMessageInDoubt() && !lifecycle.events().isEndKnown();
        if (session.lostWork() || failure.kind() == Kind.TIMED_OUT || doubtIsNews) {
            throw lifecycle.unusable();
        }
    }

    /** A closing channel has a deadline of its own, which ends this wait. */
    private void awaitClosed() {
        try {
            if (!lifecycle.isClosed()) {
                // Even an interrupted thread gets to tell the peer.
                engine.progress();
            }
            while (!lifecycle.isClosed()) {
                engine.step(Long.MAX_VALUE);
            }
        } catch (RuntimeException problem) {
            lifecycle.abort(CloseReason.ofWait(problem));
        } catch (Throwable fatal) {
            lifecycle.abort(CloseReason.of(fatal));
            throw fatal;
        }
    }

    private @Nullable RetainedMessage take() {
        RetainedMessage message = lifecycle.events().take();
        if (message == null && lifecycle.isClosed()) {
            throw lifecycle.unusable();
        }
        return message;
    }
}
