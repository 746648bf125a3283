package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionEvent;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;

/** A request to connect. It owns its driver until it is answered; an acceptance hands the driver on. */
final class CheckedRequest implements ConnectionRequest {
    private final OpenHost host;
    private final Lifetime lifetime;
    private final Guard guard;
    private final ConnectionDriver driver;
    private final ConnectionEvent.Requested request;
    private final InetSocketAddress local;

    private CheckedRequest(OpenHost host, ConnectionDriver incoming, ConnectionEvent.Requested request) {
        this.host = host;
        this.request = request;
        this.local = incoming.localAddress();
        this.lifetime = new Lifetime("connection request from " + SocketAddresses.format(request.remote()));
        this.guard = new Guard(lifetime, false);
        this.driver = lifetime.create(() -> incoming, host.lifetime);
    }

    static CheckedRequest of(OpenHost host, ConnectionDriver incoming) {
        try {
            if (incoming.poll() instanceof ConnectionEvent.Requested request) {
                return new CheckedRequest(host, incoming, request);
            }
            throw new IllegalStateException("the provider gave a connection that does not start with a request");
        } catch (RuntimeException | Error e) {
            incoming.close();
            throw e;
        }
    }

    @Override
    public DevicePort devicePort() {
        return request.port();
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return request.remote();
    }

    @Override
    public byte[] privateData() {
        return Arrays.copyOf(request.privateData(), Connection.MAX_CONNECT_BYTES);
    }

    @Override
    public Connection accept(QueuePair queuePair, byte[] privateData, Duration timeout) {
        return startAccept(queuePair, privateData, timeout).establishedOrClosed();
    }

    @Override
    public CheckedConnection startAccept(QueuePair given, byte[] privateData, Duration timeout) {
        byte[] reply = Checks.privateData(privateData, MAX_ACCEPT_BYTES, "an acceptance");
        CheckedQueuePair queuePair = Checks.ours(CheckedQueuePair.class, given, "queue pair");
        return guard.call(() -> {
            DevicePort actual = queuePair.domain.device.devicePort();
            if (!actual.equals(request.port())) {
                throw new IllegalArgumentException(
                        "the request came in at " + request.port() + ", but " + queuePair + " is on " + actual);
            }
            Checks.sameOwner(queuePair.domain.device.host, host, queuePair, "host");
            driver.reserve();
            CheckedConnection connection = CheckedConnection.accept(queuePair, driver, request, reply, timeout);
            lifetime.close(() -> {});
            return connection;
        });
    }

    @Override
    public void reject(byte[] privateData) {
        byte[] reply = Checks.privateData(privateData, MAX_REJECT_BYTES, "a rejection");
        guard.run(() -> {
            try {
                driver.reject(reply);
            } finally {
                lifetime.close(driver::close);
            }
        });
    }

    @Override
    public void close() {
        guard.close(driver::close);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
