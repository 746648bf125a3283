package dev.verbatim.netty;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.VerbsException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.FileRegion;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A socket channel over RDMA, for an event loop of {@link RdmaIoHandler}. The peer must use this transport too. */
@SuppressWarnings("FutureReturnValueIgnored") // A promise returns itself.
public final class RdmaSocketChannel extends AbstractChannel implements SocketChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);
    private static final Duration NO_TIMEOUT = Duration.ofDays(365);

    final ChannelHandle handle = new ChannelHandle(this);

    private final RdmaSocketChannelConfig config = new RdmaSocketChannelConfig(this);

    /** That of an accepted channel, until its event loop answers it. */
    private @Nullable ConnectionRequest request;

    private @Nullable ByteStream stream;
    private @Nullable ChannelPromise connecting;
    private @Nullable Future<?> connectTimeout;
    private volatile @Nullable InetSocketAddress local;
    private volatile @Nullable InetSocketAddress remote;
    private volatile boolean open = true;
    private volatile boolean connected;
    private volatile boolean inputShutdown;
    private volatile boolean outputShutdown;
    private boolean inputEnded;
    private boolean hasFailedWrites;
    private boolean scheduled;

    /** Creates a channel that is not connected. */
    public RdmaSocketChannel() {
        super(null);
    }

    RdmaSocketChannel(RdmaServerSocketChannel parent, ConnectionRequest request) {
        super(parent);
        this.request = request;
        this.local = request.localAddress();
        this.remote = request.remoteAddress();
        this.connected = true;
        config.setReceiveBufferSize(parent.config().getReceiveBufferSize());
    }

    // ---- Registering and connecting

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return handle.fits(loop, remote != null);
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        handle.register(promise, () -> {
            if (request != null) {
                RdmaIoHandler own = handle.handler();
                stream = ByteStream.accept(this, own, own.endpoint().startAccept(request));
                request = null;
            }
            wake();
        });
    }

    @Override
    protected void doDeregister() {
        handle.deregister();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        InetSocketAddress wanted = resolved(address);
        if (wanted.getPort() != 0 || connected) {
            throw new BindException(
                    "the system picks the port of an RDMA connection, once; bind to port 0 before connecting, or not at all");
        }
        local = wanted;
    }

    static InetSocketAddress resolved(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            throw new UnsupportedAddressTypeException();
        }
        if (inet.isUnresolved()) {
            throw new UnresolvedAddressException();
        }
        return inet;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new RdmaUnsafe();
    }

    private final class RdmaUnsafe extends AbstractUnsafe {
        @Override
        public void connect(SocketAddress to, @Nullable SocketAddress from, ChannelPromise promise) {
            if (promise.isDone() || !ensureOpen(promise)) {
                return;
            }
            if (connected || connecting != null) {
                promise.tryFailure(connected ? new AlreadyConnectedException() : new ConnectionPendingException());
                return;
            }
            connecting = promise;
            try {
                if (from != null) {
                    doBind(from);
                }
                startConnect(resolved(to));
                promise.addListener(_ -> {
                    if (promise.isCancelled()) {
                        close(voidPromise());
                    }
                });
            } catch (VerbsException failure) {
                failConnect(ByteStream.translate(failure, false));
            } catch (IOException | RuntimeException failure) {
                failConnect(failure);
            }
        }

        void failWrites(IOException cause) {
            handleWriteError(cause);
        }
    }

    private void startConnect(InetSocketAddress to) {
        RdmaIoHandler own = handle.handler();
        int millis = config.getConnectTimeoutMillis();
        InetSocketAddress target = own.reachable(to);
        ByteStream started = ByteStream.connect(this, own, target, millis > 0 ? Duration.ofMillis(millis) : NO_TIMEOUT);
        stream = started;
        remote = target;
        if (millis > 0) {
            connectTimeout = eventLoop()
                    .schedule(
                            () -> failConnect(
                                    new ConnectTimeoutException("connection timed out after " + millis + " ms: " + to
                                            + (started.channel.isOpen()
                                                    ? "; the peer has accepted, but does not answer as Verbatim's Netty transport does"
                                                    : ""))),
                            millis,
                            TimeUnit.MILLISECONDS);
        }
    }

    private void failConnect(Throwable cause) {
        if (connecting != null) {
            connecting.tryFailure(cause);
            unsafe().close(unsafe().voidPromise());
        }
    }

    private void finishConnect(ByteStream established, ChannelPromise promise) {
        InetSocketAddress actual = established.channel.localAddress();
        InetSocketAddress wanted = local;
        if (wanted != null
                && !wanted.getAddress().isAnyLocalAddress()
                && !wanted.getAddress().equals(actual.getAddress())) {
            failConnect(new BindException("the route to " + remote + " starts at " + actual.getAddress() + ", not at "
                    + wanted.getAddress()));
            return;
        }
        stopConnecting();
        local = actual;
        connected = true;
        boolean wantedStill = promise.trySuccess();
        pipeline().fireChannelActive();
        if (!wantedStill) {
            unsafe().close(unsafe().voidPromise());
        }
    }

    private void stopConnecting() {
        connecting = null;
        if (connectTimeout != null) {
            connectTimeout.cancel(false);
        }
    }

    // ---- Reading

    /** Asks for a turn after the present poll. */
    void wake() {
        if (!scheduled && open && handle.hasLoop()) {
            scheduled = true;
            handle.handler().schedule(this);
        }
    }

    /** Tells the pipeline what has happened to the stream. */
    void takeTurn() {
        scheduled = false;
        ByteStream current = stream;
        if (current == null || !open || !isRegistered()) {
            return;
        }
        if (connecting != null && current.isGreeted()) {
            finishConnect(current, connecting);
        } else if (connecting != null) {
            IOException refusal = current.writeFailure();
            if (refusal != null) {
                failConnect(refusal);
            }
            return;
        }
        if (current.hasInput() && handle.readPending) {
            read(current);
        }
        if (open && !current.hasInput()) {
            reportEnd(current);
        }
        IOException broken = current.writeFailure();
        ChannelOutboundBuffer unwritten = unsafe().outboundBuffer();
        // What has arrived is read first, if anyone is reading.
        if (broken != null && unwritten != null && !unwritten.isEmpty() && !scheduled) {
            if (current.hasInput() && !hasFailedWrites) {
                // Closing would lose what the peer has sent. As with TCP, only a second attempt does that.
                hasFailedWrites = true;
                failFlushed(broken);
            } else {
                ((RdmaUnsafe) unsafe()).failWrites(broken);
            }
        }
    }

    /** Leaves what the writes' listeners flush anew, or one that tries again would never let go. */
    private void failFlushed(IOException cause) {
        ChannelOutboundBuffer flushed = unsafe().outboundBuffer();
        for (int left = flushed == null ? 0 : flushed.size(); left > 0; left--) {
            requireNonNull(flushed).remove(cause);
        }
    }

    @Override
    protected void doBeginRead() {
        handle.readPending = true;
        if (stream != null && stream.hasInput()) {
            wake();
        }
    }

    @SuppressWarnings("deprecation") // Netty's own transports have no other way to the handle.
    ByteBuf newReceiveBuffer(int least) {
        return config.getAllocator()
                .ioBuffer(Math.max(
                        least, Math.min(unsafe().recvBufAllocHandle().guess(), config.getReceiveBufferSize())));
    }

    @SuppressWarnings("deprecation")
    private void read(ByteStream from) {
        RecvByteBufAllocator.Handle sizes = unsafe().recvBufAllocHandle();
        sizes.reset(config);
        do {
            int most = Math.max(1, sizes.guess());
            ByteBuf bytes = from.read(most);
            if (bytes == null) {
                break;
            }
            sizes.attemptedBytesRead(most);
            sizes.lastBytesRead(bytes.readableBytes());
            sizes.incMessagesRead(1);
            handle.readPending = false;
            pipeline().fireChannelRead(bytes);
        } while (from.hasInput()
                && (sizes instanceof RecvByteBufAllocator.ExtendedHandle extended
                        ? extended.continueReading(() -> true)
                        : sizes.continueReading()));
        sizes.readComplete();
        pipeline().fireChannelReadComplete();
    }

    private void reportEnd(ByteStream ended) {
        IOException failure = ended.failure();
        if (failure != null) {
            failFlushed(failure);
            pipeline().fireExceptionCaught(failure);
            unsafe().close(unsafe().voidPromise());
        } else if (!inputEnded && (inputShutdown || ended.isAtEnd())) {
            inputEnded = true;
            if (!inputShutdown && !config.isAllowHalfClosure()) {
                unsafe().close(unsafe().voidPromise());
                return;
            }
            if (!inputShutdown) {
                inputShutdown = true;
                pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            }
            pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }

    // ---- Writing

    @Override
    protected Object filterOutboundMessage(Object message) {
        if (message instanceof ByteBuf || message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException(
                "unsupported message type: " + message.getClass().getName() + " (expected: ByteBuf, FileRegion)");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer flushed) {
        ByteStream current = requireNonNull(stream);
        if (current.writeFailure() != null) {
            wake();
        } else {
            current.output.attach(flushed);
            current.send();
        }
    }

    // ---- Ending

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return whileConnected(promise, current -> {
            inputShutdown = true;
            current.discardInput();
            wake();
            promise.trySuccess();
        });
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        return whileConnected(promise, _ -> ((RdmaUnsafe) unsafe()).shutdownOutput(promise));
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        shutdownOutput()
                .addListener(output -> shutdownInput().addListener(input -> {
                    Throwable failure = output.isSuccess() ? input.cause() : output.cause();
                    var _ = failure == null ? promise.trySuccess() : promise.tryFailure(failure);
                }));
        return promise;
    }

    private ChannelFuture whileConnected(ChannelPromise promise, Consumer<ByteStream> action) {
        if (!eventLoop().inEventLoop()) {
            eventLoop().execute(() -> whileConnected(promise, action));
        } else if (isActive() && stream != null) {
            action.accept(stream);
        } else {
            promise.tryFailure(open ? new NotYetConnectedException() : new ClosedChannelException());
        }
        return promise;
    }

    @Override
    protected void doShutdownOutput() {
        outputShutdown = true;
        requireNonNull(stream).shutdownOutput();
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doClose() {
        if (!open) {
            return;
        }
        open = false;
        ChannelPromise unfinished = connecting;
        stopConnecting();
        if (unfinished != null) {
            unfinished.tryFailure(new ClosedChannelException());
        }
        if (request != null) {
            request.close();
        }
        if (stream != null) {
            int seconds = config.getSoLinger();
            stream.close(
                    seconds >= 0
                            ? Duration.ofSeconds(seconds)
                            : stream.channel.endpoint().config().get(Setting.TIMEOUT));
        }
    }

    // ---- Properties

    @Override
    public @Nullable ServerSocketChannel parent() {
        return (ServerSocketChannel) super.parent();
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open && connected;
    }

    @Override
    public boolean isInputShutdown() {
        return inputShutdown || !isActive();
    }

    @Override
    public boolean isOutputShutdown() {
        return outputShutdown || !isActive();
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    /** Netty would keep the address that was asked for, once the system has picked the port. */
    @Override
    public @Nullable InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return connected ? remote : null;
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return localAddress();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return remoteAddress();
    }
}
