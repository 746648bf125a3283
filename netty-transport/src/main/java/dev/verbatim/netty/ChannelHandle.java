package dev.verbatim.netty;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A channel's tie to its event loop. */
final class ChannelHandle implements IoHandle {
    /** Whether the pipeline has asked for a read that it has not had. */
    boolean readPending;

    final Channel channel;
    private volatile @Nullable IoRegistration registration;

    ChannelHandle(Channel channel) {
        this.channel = channel;
    }

    /** What has been bound or connected belongs to one loop's endpoint, and so stays with that loop. */
    boolean fits(EventLoop loop, boolean tied) {
        return loop instanceof IoEventLoop io
                && io.isCompatible(ChannelHandle.class)
                && (!tied || !hasLoop() || loop.equals(channel.eventLoop()));
    }

    boolean hasLoop() {
        return registration != null;
    }

    RdmaIoHandler handler() {
        return requireNonNull(registration).attachment();
    }

    /** Completes the promise once the channel is registered and the action has run. */
    @SuppressWarnings("FutureReturnValueIgnored") // A promise returns itself.
    void register(ChannelPromise promise, Runnable action) {
        Future<IoRegistration> registering = ((IoEventLoop) channel.eventLoop()).register(this);
        registering.addListener(_ -> {
            if (!registering.isSuccess()) {
                promise.setFailure(registering.cause());
                return;
            }
            registration = registering.getNow();
            try {
                action.run();
            } catch (RuntimeException failure) {
                deregister();
                promise.setFailure(failure);
                return;
            }
            promise.setSuccess();
        });
    }

    void deregister() {
        if (registration != null) {
            registration.cancel();
        }
    }

    /** Any thread may turn {@code autoRead} off, and on again before the loop hears of it. */
    void stopReading() {
        if (channel.isRegistered() && !channel.eventLoop().inEventLoop()) {
            channel.eventLoop().execute(() -> readPending = channel.config().isAutoRead());
        } else {
            readPending = false;
        }
    }

    @Override
    public void handle(IoRegistration ignored, IoEvent event) {
        throw new UnsupportedOperationException("events come from the endpoint");
    }

    @Override
    public void close() {
        channel.unsafe().close(channel.unsafe().voidPromise());
    }
}
