package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.HostDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The handshake of either end of a connection, driven by polls. */
final class CheckedConnection implements Connection, CheckedSelectable {
    private static final int ANY_DEPTH = Integer.MAX_VALUE;

    private final OpenHost host;
    private final CheckedQueuePair queuePair;
    private final int queuePairResets;
    private final InetSocketAddress remote;
    private final byte[] ownData;
    private final Duration timeout;
    private final long deadlineNanos;
    private final Lifetime lifetime;
    private final Guard guard;
    private final ConnectionDriver driver;
    private final Readiness readiness;

    private volatile InetSocketAddress local = new InetSocketAddress(0);
    private volatile State state = State.CONNECTING;
    private volatile byte @Nullable [] peerData;
    private volatile @Nullable VerbsException failure;

    private CheckedConnection(
            CheckedQueuePair queuePair,
            InetSocketAddress remote,
            byte[] ownData,
            Duration timeout,
            Supplier<ConnectionDriver> factory) {
        queuePair.setup.requireConnectable();
        this.host = queuePair.domain.device.host;
        this.queuePair = queuePair;
        this.queuePairResets = queuePair.resets();
        this.remote = remote;
        this.ownData = ownData;
        this.timeout = timeout;
        this.deadlineNanos = host.deadlineAfter(timeout);
        this.lifetime = new Lifetime("connection with " + SocketAddresses.format(remote));
        this.guard = new Guard(lifetime, false);
        this.driver = lifetime.create(factory, queuePair.lifetime);
        this.readiness = new Readiness(host, lifetime, driver);
    }

    static CheckedConnection connect(
            CheckedQueuePair queuePair, InetSocketAddress remote, byte[] privateData, Duration timeout) {
        byte[] data = Checks.privateData(privateData, MAX_CONNECT_BYTES, "a request to connect");
        QueuePairSetup setup = queuePair.setup;
        InetAddress source = setup.sourceAddressFor(SocketAddresses.resolved(remote));
        HostDriver hostDriver = queuePair.domain.device.host.driver;
        return new CheckedConnection(
                queuePair,
                remote,
                data,
                timeout,
                () -> hostDriver.resolve(source, remote, setup.path.trafficClass(), timeout));
    }

    static CheckedConnection accept(
            CheckedQueuePair queuePair,
            ConnectionDriver driver,
            ConnectionEvent.Requested request,
            byte[] reply,
            Duration timeout) {
        CheckedConnection connection = new CheckedConnection(queuePair, request.remote(), reply, timeout, () -> driver);
        connection.peerData = Arrays.copyOf(request.privateData(), MAX_CONNECT_BYTES);
        connection.handle(request);
        return connection;
    }

    CheckedConnection establishedOrClosed() {
        try {
            awaitEstablished();
            return this;
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public Readiness readiness() {
        return readiness;
    }

    @Override
    public State poll() {
        host.runtime.schedulingPoint();
        // Before an event is taken, since handling it moves the queue pair.
        queuePair.guard.ensureMayTearDown();
        guard.enter();
        try {
            // Stop at each change, so that a caller sees ESTABLISHED even if the peer has already left.
            State before = state;
            ConnectionEvent event;
            while (state == before && state != State.FAILED && (event = driver.poll()) != null) {
                handle(event);
            }
            if (state == State.CONNECTING && host.nanoTime() >= deadlineNanos) {
                fail(new VerbsException(
                        VerbsException.Reason.TIMED_OUT, "the " + this + " was not established within " + timeout));
            }
            return state;
        } finally {
            guard.exit();
        }
    }

    private void handle(ConnectionEvent event) {
        if (state == State.CONNECTING) {
            try {
                advanceHandshake(event);
            } catch (VerbsException e) {
                fail(e);
            } catch (IllegalStateException | IllegalArgumentException e) {
                fail(new VerbsException(
                        VerbsException.Reason.INVALID, "the " + this + " failed: " + e.getMessage(), e));
            }
        } else if (event instanceof ConnectionEvent.Failed failed) {
            end("its connection failed: " + failed.cause().getMessage());
        } else if (event instanceof ConnectionEvent.Disconnected) {
            end("the peer disconnected");
        }
    }

    private void advanceHandshake(ConnectionEvent event) {
        QueuePairSetup setup = queuePair.setup;
        switch (event) {
            case ConnectionEvent.Routed routed -> {
                checkRoute(routed.port());
                driver.request(setup.offer(ANY_DEPTH, ANY_DEPTH, ownData));
            }
            case ConnectionEvent.Requested request -> {
                local = driver.localAddress();
                setup.connect(driver, request.readsServed(), request.readsInitiated());
                driver.accept(setup.offer(request.readsServed(), request.readsInitiated(), ownData));
            }
            case ConnectionEvent.Accepted reply -> {
                peerData = Arrays.copyOf(reply.privateData(), ConnectionRequest.MAX_ACCEPT_BYTES);
                local = driver.localAddress();
                setup.connect(driver, reply.readsServed(), reply.readsInitiated());
                driver.establish();
                moveTo(State.ESTABLISHED);
            }
            case ConnectionEvent.Established _ -> moveTo(State.ESTABLISHED);
            case ConnectionEvent.Disconnected _ -> end("the peer disconnected");
            case ConnectionEvent.Failed failed -> throw failed.cause();
        }
    }

    private void checkRoute(DevicePort routed) {
        DevicePort own = queuePair.domain.device.devicePort();
        if (!routed.equals(own)) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE,
                    "the route to " + SocketAddresses.format(remote) + " leads through " + routed + ", but " + queuePair
                            + " is on " + own + "; open the device that Host.route names");
        }
    }

    private void fail(VerbsException cause) {
        failure = cause;
        moveTo(State.FAILED);
        queuePair.failIfConnected(queuePairResets, cause.getMessage());
        // Closing is what tells the peer, which should not have to wait for our close().
        readiness.closeSource();
    }

    private void end(String cause) {
        if (state != State.DISCONNECTED) {
            moveTo(State.DISCONNECTED);
            queuePair.failIfConnected(queuePairResets, cause);
            driver.disconnect();
        }
    }

    private void moveTo(State next) {
        state = next;
        readiness.wakeWaiters();
    }

    @Override
    public void awaitEstablished() {
        if (state == State.CONNECTING) {
            readiness.await(deadlineNanos, () -> poll() == State.CONNECTING ? null : this);
        }
        if (state == State.CONNECTING) {
            poll();
        }
        lifetime.ensureOpen();
        VerbsException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    @Override
    public boolean awaitDisconnected(long waitDeadlineNanos) {
        if (state == State.CONNECTING && deadlineNanos < waitDeadlineNanos) {
            // No event announces that the set-up has timed out.
            readiness.await(deadlineNanos, () -> poll() == State.CONNECTING ? null : this);
        }
        return readiness.await(waitDeadlineNanos, () -> poll().compareTo(State.ESTABLISHED) > 0 ? this : null) != null;
    }

    @Override
    public Optional<VerbsException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public QueuePair queuePair() {
        return queuePair;
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public byte[] privateData() {
        byte[] data = peerData;
        if (data == null) {
            throw new IllegalStateException("the peer has not accepted the " + this);
        }
        return data.clone();
    }

    @Override
    public void disconnect() {
        queuePair.guard.ensureMayTearDown();
        guard.run(this::hangUp);
    }

    private void hangUp() {
        if (state == State.CONNECTING) {
            fail(new VerbsException(VerbsException.Reason.DISCONNECTED, "the " + this + " was given up on this side"));
        } else if (state == State.ESTABLISHED) {
            end("the program disconnected it");
        }
    }

    @Override
    public void close() {
        guard.close(() -> {
            queuePair.guard.ensureMayTearDown();
            hangUp();
            readiness.closeSource();
        });
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
