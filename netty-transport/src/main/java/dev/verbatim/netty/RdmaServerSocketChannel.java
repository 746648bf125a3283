package dev.verbatim.netty;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.VerbsException;
import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** Listens for {@link RdmaSocketChannel}s. Each is accepted by the event loop that it is then registered with. */
public final class RdmaServerSocketChannel extends AbstractServerChannel implements ServerSocketChannel {
    private static final int REQUESTS_PER_READ = 16;

    private final ServerSocketChannelConfig config = new RdmaServerSocketChannelConfig(this);
    private @Nullable IoRegistration registration;
    private volatile @Nullable Listener listener;
    private volatile boolean open = true;
    private boolean readPending;
    private boolean watched;

    /** Creates a channel that is not bound. */
    public RdmaServerSocketChannel() {}

    /** Its listener stays with the loop that has watched it. */
    @Override
    protected boolean isCompatible(EventLoop loop) {
        return loop instanceof IoEventLoop io
                && io.isCompatible(RdmaIoHandler.Handle.class)
                && (listener == null || loop.equals(eventLoop()));
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        RdmaIoHandler.register(this, promise, added -> registration = added);
    }

    @Override
    protected void doDeregister() {
        if (registration != null) {
            registration.cancel();
        }
    }

    private RdmaIoHandler handler() {
        return requireNonNull(registration).attachment();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        if (listener != null) {
            throw new BindException("the channel is bound already");
        }
        try {
            listener = handler()
                    .endpoint()
                    .host()
                    .listen(RdmaSocketChannel.resolved(address), Math.max(1, config.getBacklog()));
        } catch (VerbsException failure) {
            String what = failure.reason() == VerbsException.Reason.BUSY ? "Address already in use: " : "";
            throw (IOException) new BindException(what + failure.getMessage()).initCause(failure);
        }
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        Listener current = listener;
        if (current != null && open && !watched) {
            watched = true;
            handler().endpoint().whenReady(current, () -> accept(current));
        }
    }

    void stopReading() {
        if (isRegistered() && !eventLoop().inEventLoop()) {
            eventLoop().execute(() -> readPending = config.isAutoRead());
        } else {
            readPending = false;
        }
    }

    private void accept(Listener from) {
        watched = false;
        int count = 0;
        try {
            ConnectionRequest request;
            while (open
                    && isRegistered()
                    && (readPending || config.isAutoRead())
                    && count < REQUESTS_PER_READ
                    && (request = from.poll()) != null) {
                readPending = false;
                count++;
                pipeline().fireChannelRead(new RdmaSocketChannel(this, request));
            }
        } catch (VerbsException failure) {
            pipeline().fireExceptionCaught(ByteStream.translate(failure, true));
        }
        if (count > 0) {
            pipeline().fireChannelReadComplete();
        } else if (readPending && isRegistered()) {
            doBeginRead();
        }
    }

    @Override
    protected void doClose() {
        open = false;
        if (listener != null) {
            listener.close();
        }
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open && listener != null;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return (InetSocketAddress) super.localAddress();
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return null;
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        Listener current = listener;
        return current == null ? null : current.address();
    }
}
