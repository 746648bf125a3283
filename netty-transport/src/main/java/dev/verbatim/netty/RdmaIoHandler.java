package dev.verbatim.netty;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Polls one event loop's endpoint, which it opens for the loop's first channel and closes as the loop ends. */
public final class RdmaIoHandler implements IoHandler {
    final Host host;
    final RdmaByteBufAllocator blocks;

    /** Those whose channel of messages has not ended. */
    final Set<ByteStream> streams = new LinkedHashSet<>();

    private final EndpointConfig config;
    private final ThreadAwareExecutor loop;
    private final EventHandler events = new Events();
    private final Set<Registration> registrations = new LinkedHashSet<>();
    private final ArrayDeque<RdmaSocketChannel> readable = new ArrayDeque<>();
    private final AtomicBoolean sleeping = new AtomicBoolean();
    private volatile @Nullable Endpoint endpoint;
    private volatile @Nullable Thread parked;

    /** It stays false if an error ends the loop, as when a simulated host has crashed. */
    private boolean endsInOrder;

    private RdmaIoHandler(Host host, EndpointConfig config, RdmaByteBufAllocator blocks, ThreadAwareExecutor loop) {
        this.host = host;
        this.config = config;
        this.blocks = blocks;
        this.loop = loop;
    }

    /** Returns a factory for a {@code MultiThreadIoEventLoopGroup}. Close the host only once that group has terminated. */
    public static IoHandlerFactory newFactory(Host host, EndpointConfig config) {
        requireNonNull(host, "host");
        requireNonNull(config, "config");
        RdmaByteBufAllocator blocks = new RdmaByteBufAllocator();
        return loop -> new RdmaIoHandler(host, config, blocks, loop);
    }

    private final class Registration implements IoRegistration {
        final ChannelHandle handle;

        Registration(ChannelHandle handle) {
            this.handle = handle;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Netty declares it so.
        public <T> T attachment() {
            return (T) RdmaIoHandler.this;
        }

        @Override
        public long submit(IoOps ops) {
            throw new UnsupportedOperationException("channels call the endpoint themselves");
        }

        @Override
        public boolean isValid() {
            return registrations.contains(this);
        }

        @Override
        public boolean cancel() {
            return registrations.remove(this);
        }
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
        return type == ChannelHandle.class;
    }

    @Override
    public IoRegistration register(IoHandle handle) {
        Registration registration = new Registration((ChannelHandle) handle);
        registrations.add(registration);
        return registration;
    }

    /** Turns an address that means this machine into one of its device, since loopback leads to none. */
    InetSocketAddress reachable(InetSocketAddress address) {
        if (!address.getAddress().isLoopbackAddress() && !address.getAddress().isAnyLocalAddress()) {
            return address;
        }
        return endpoint().group().devices().getFirst().port().addresses().stream()
                .min(Comparator.comparing(InetAddress::isLinkLocalAddress))
                .map(own -> new InetSocketAddress(own, address.getPort()))
                .orElse(address);
    }

    Endpoint endpoint() {
        Endpoint current = endpoint;
        if (current == null) {
            current = Endpoint.open(host, config);
            current.setLanding((channel, tag, length) -> ByteStream.of(channel).land(tag, length));
            endpoint = current;
        }
        return current;
    }

    /** Has a channel look at its stream once the poll is over, so that one read takes all that has come. */
    void schedule(RdmaSocketChannel channel) {
        readable.add(channel);
    }

    @Override
    public int run(IoHandlerContext context) {
        Endpoint current = endpoint;
        int work = current == null ? 0 : current.poll(events);
        if (work == 0 && readable.isEmpty() && context.canBlock()) {
            work = sleep(current, context);
        }
        long start = context.shouldReportActiveIoTime() ? System.nanoTime() : 0;
        // A channel that has more goes to the back, and waits for the next round.
        for (int left = readable.size(); left > 0; left--, work++) {
            readable.remove().takeTurn();
        }
        if (context.shouldReportActiveIoTime()) {
            context.reportActiveIoTime(System.nanoTime() - start);
        }
        return work;
    }

    private int sleep(@Nullable Endpoint current, IoHandlerContext context) {
        parked = current == null ? Thread.currentThread() : null;
        sleeping.set(true);
        try {
            // A task may have come before the flag was set.
            long nanos = context.canBlock() ? context.delayNanos(System.nanoTime()) : 0;
            if (current != null) {
                return current.poll(events, Duration.ofNanos(Math.max(nanos, 0)));
            }
            LockSupport.parkNanos(this, nanos);
        } catch (VerbsException failure) {
            if (failure.reason() != VerbsException.Reason.INTERRUPTED) {
                throw failure;
            }
        } finally {
            sleeping.set(false);
        }
        // As with Netty's own loops, an interrupt only ends the wait.
        var _ = Thread.interrupted();
        return 0;
    }

    @Override
    public void wakeup() {
        if (!loop.isExecutorThread(Thread.currentThread()) && sleeping.compareAndSet(true, false)) {
            LockSupport.unpark(parked);
            Endpoint current = endpoint;
            if (current != null) {
                current.wakeup();
            }
        }
    }

    @Override
    public void prepareToDestroy() {
        endsInOrder = true;
        closeChannels();
    }

    private void closeChannels() {
        List.copyOf(registrations).forEach(registration -> registration.handle.close());
    }

    /** Lets closed channels deliver what they had flushed. */
    @Override
    public void destroy() {
        Endpoint current = endpoint;
        if (current == null) {
            return;
        }
        endpoint = null;
        boolean interrupted = Thread.interrupted();
        try {
            if (endsInOrder) {
                // Netty's last tasks may have registered more.
                closeChannels();
                linger(current);
            }
        } finally {
            abort(current);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Polls until each stream has ended, or is past its time. */
    private void linger(Endpoint current) {
        for (ByteStream stream : List.copyOf(streams)) {
            while (streams.contains(stream) && host.nanoTime() < stream.lingersUntil()) {
                current.poll(events, Duration.ofNanos(Math.max(0, stream.lingersUntil() - host.nanoTime())));
            }
        }
    }

    private void abort(Endpoint current) {
        try {
            current.abort();
        } finally {
            List.copyOf(streams).forEach(ByteStream::abandon);
            closeChannels();
        }
    }

    private final class Events implements EventHandler {
        @Override
        public void onDeviceFailed(Endpoint failed, VerbsException cause) {
            for (Registration registration : List.copyOf(registrations)) {
                if (registration.handle.channel instanceof RdmaServerSocketChannel server) {
                    server.onDeviceFailed(failed, cause);
                }
            }
        }

        @Override
        public void onMessage(Message message) {
            ByteStream.of(message.channel()).onMessage(message);
        }

        @Override
        public void onAccepted(Channel channel) {
            ByteStream.of(channel).send();
        }

        @Override
        public void onWritable(Channel channel) {
            ByteStream.of(channel).send();
        }

        @Override
        public void onSendComplete(Channel channel, long id) {
            ByteStream.of(channel).onSendComplete(id);
        }

        /** The channel's end follows, and frees all that was pending. */
        @Override
        public void onOperationFailed(Channel channel, long id, ChannelException cause) {}

        @Override
        public void onClosed(Channel channel, @Nullable ChannelException cause) {
            ByteStream.of(channel).onClosed(cause);
        }
    }
}
