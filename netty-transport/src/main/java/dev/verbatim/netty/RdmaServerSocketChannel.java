package dev.verbatim.netty;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.VerbsException;
import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Listens for {@link RdmaSocketChannel}s. Each is accepted by the event loop that it is then registered with. */
public final class RdmaServerSocketChannel extends AbstractServerChannel implements ServerSocketChannel {
    private static final int REQUESTS_PER_READ = 16;

    final ChannelHandle handle = new ChannelHandle(this);

    private final ServerSocketChannelConfig config = new RdmaServerSocketChannelConfig(this);

    private volatile @Nullable Listener listener;
    private volatile boolean open = true;
    private boolean watched;

    /** The names of the devices that have its address. */
    private List<String> devices = List.of();

    /** Creates a channel that is not bound. */
    public RdmaServerSocketChannel() {}

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return handle.fits(loop, listener != null);
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        handle.register(promise, () -> {});
    }

    @Override
    protected void doDeregister() {
        handle.deregister();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        if (listener != null) {
            throw new BindException("the channel is bound already");
        }
        try {
            InetSocketAddress local = RdmaSocketChannel.resolved(address);
            Host host = handle.handler().endpoint().host();
            devices = host.devices().stream()
                    .filter(device -> local.getAddress().isAnyLocalAddress()
                            || device.ports().stream()
                                    .anyMatch(port -> port.addresses().contains(local.getAddress())))
                    .map(DeviceInfo::name)
                    .toList();
            listener = host.listen(local, Math.max(1, config.getBacklog()));
        } catch (VerbsException failure) {
            String what = failure.reason() == VerbsException.Reason.BUSY ? "Address already in use: " : "";
            throw (IOException) new BindException(what + failure.getMessage()).initCause(failure);
        }
    }

    @Override
    protected void doBeginRead() {
        handle.readPending = true;
        Listener current = listener;
        if (current != null && open && !watched) {
            watched = true;
            handle.handler().endpoint().whenReady(current, () -> accept(current));
        }
    }

    private void accept(Listener from) {
        watched = false;
        int count = 0;
        try {
            ConnectionRequest request;
            while (open
                    && isRegistered()
                    && (handle.readPending || config.isAutoRead())
                    && count < REQUESTS_PER_READ
                    && (request = from.poll()) != null) {
                handle.readPending = false;
                count++;
                pipeline().fireChannelRead(new RdmaSocketChannel(this, request));
            }
        } catch (VerbsException failure) {
            pipeline().fireExceptionCaught(ByteStream.translate(failure, true));
        }
        if (count > 0) {
            pipeline().fireChannelReadComplete();
        } else if (handle.readPending && isRegistered()) {
            doBeginRead();
        }
    }

    /** Its owner may be waiting for its end, to start again on new event loops. */
    void onDeviceFailed(Endpoint endpoint, VerbsException cause) {
        if (endpoint.group().devices().stream()
                .anyMatch(device -> devices.contains(device.devicePort().device()))) {
            pipeline().fireExceptionCaught(ByteStream.translate(cause, true));
            handle.close();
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
