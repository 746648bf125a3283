package dev.verbatim.examples.log;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that owns an endpoint. It drops what it cannot send at once, since the replicas repeat themselves. */
final class Transport implements EventHandler, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Transport.class.getName());
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private record Outgoing(int to, ByteBuffer bytes) {}

    private final String own;
    private final List<String> addresses;
    private final Consumer<Rpc> receiver;
    private final Queue<Outgoing> outbox = new ConcurrentLinkedQueue<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private volatile @Nullable Endpoint polling;
    private volatile boolean closed;

    Transport(int id, List<String> addresses, Consumer<Rpc> receiver) {
        this.own = addresses.get(id);
        this.addresses = addresses;
        this.receiver = receiver;
    }

    void start() {
        thread.execute(this::run);
    }

    void send(int to, Rpc rpc) {
        outbox.add(new Outgoing(to, ByteBuffer.wrap(rpc.encode())));
        wake();
    }

    @Override
    public void close() {
        closed = true;
        wake();
        thread.close();
    }

    private void wake() {
        Endpoint endpoint = polling;
        if (endpoint != null) {
            endpoint.wakeup();
        }
    }

    private void run() {
        while (!closed) {
            try (Host host = Verbs.open();
                    Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
                serve(host, endpoint);
            } catch (VerbsException failure) {
                LOG.log(System.Logger.Level.DEBUG, "the endpoint has failed, and will be opened again", failure);
                outbox.clear();
                LockSupport.parkNanos(PATIENCE.toNanos());
            }
        }
    }

    private void serve(Host host, Endpoint endpoint) {
        Map<Integer, Channel> peers = new HashMap<>();
        endpoint.listen(host.resolve(own));
        polling = endpoint;
        while (!closed) {
            for (Outgoing next = outbox.poll(); next != null; next = outbox.poll()) {
                Channel peer = peers.get(next.to);
                if (peer != null && peer.isOpen()) {
                    var _ = peer.trySend(0, next.bytes, 0);
                } else if (peer == null || peer.state() == Channel.State.CLOSED) {
                    peers.put(next.to, endpoint.startConnect(host.resolve(addresses.get(next.to)), PATIENCE));
                }
            }
            endpoint.poll(this, PATIENCE);
        }
        endpoint.abort();
    }

    @Override
    public void onMessage(Message message) {
        receiver.accept(Rpc.decode(message.toByteArray()));
    }

    /** A peer that is down is no news, and the next message to it connects again. */
    @Override
    public void onClosed(Channel channel, @Nullable ChannelException cause) {}
}
