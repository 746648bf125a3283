package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Libc.EINVAL;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_DISCONNECTED;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_OPTION_ID;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_OPTION_ID_TOS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.CmStructs.CmId;
import dev.verbatim.ibverbs.abi.CmStructs.ConnParam;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.abi.Structs.QpAttr;
import dev.verbatim.ibverbs.device.Attributes;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.ibverbs.system.Watchable;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.ConnectionOffer;
import dev.verbatim.verbs.provider.HostRuntime;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id} for one end of a connection. It has no queue pair, so librdmacm leaves all steps to the caller. */
public final class NativeConnection implements ConnectionDriver, Watchable {
    private static final Duration LONGEST_TIMEOUT = Duration.ofMillis(Integer.MAX_VALUE);

    private final Identifier identifier;
    private final InetSocketAddress remote;
    private final int resolveTimeoutMillis;
    private final @Nullable AddressLookup lookup;
    private @Nullable ConnectionEvent pending;

    private NativeConnection(
            Identifier identifier, InetSocketAddress remote, int resolveTimeoutMillis, @Nullable AddressLookup lookup) {
        this.identifier = identifier;
        this.remote = remote;
        this.resolveTimeoutMillis = resolveTimeoutMillis;
        this.lookup = lookup;
    }

    /** Starts the active end, which resolves the peer's address and then the route. */
    public static ConnectionDriver resolve(
            HostRuntime clock,
            @Nullable InetAddress source,
            InetSocketAddress remote,
            int trafficClass,
            Duration timeout) {
        int timeoutMillis =
                timeout.compareTo(LONGEST_TIMEOUT) >= 0 ? Integer.MAX_VALUE : (int) Math.max(1, timeout.toMillis());
        return Identifier.create(identifier -> {
            try (Arena arena = Arena.ofConfined()) {
                // Setting zero would override the default that an administrator gave the device.
                if (trafficClass != 0) {
                    long value =
                            arena.allocateFrom(JAVA_BYTE, (byte) trafficClass).address();
                    Failures.check(
                            "set the traffic class",
                            Rdma.SET_OPTION.call(identifier.pointer(), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, value, 1));
                }
            }
            AddressLookup lookup = new AddressLookup(identifier, clock, source, remote, timeoutMillis);
            lookup.ask();
            return new NativeConnection(identifier, remote, timeoutMillis, lookup);
        });
    }

    /** Starts the passive end, from a listener's event. */
    static ConnectionDriver requested(Identifier identifier, RawEvent request) {
        InetSocketAddress remote = SocketAddresses.read(CmId.DST_ADDR.at(identifier.pointer()));
        NativeConnection connection = new NativeConnection(identifier, remote, 0, null);
        connection.pending = new ConnectionEvent.Requested(
                identifier.devicePort(),
                remote,
                request.readsServed(),
                request.readsInitiated(),
                request.privateData());
        return connection;
    }

    @Override
    public InetSocketAddress localAddress() {
        return SocketAddresses.read(CmId.SRC_ADDR.at(identifier.pointer()));
    }

    @Override
    public @Nullable ConnectionEvent poll() {
        ConnectionEvent next = pending;
        pending = null;
        while (next == null) {
            RawEvent event = identifier.poll();
            if (event == null) {
                return null;
            }
            next = handle(event);
        }
        return next;
    }

    private @Nullable ConnectionEvent handle(RawEvent event) {
        if (lookup != null && lookup.continuesAfter(event)) {
            try {
                lookup.ask();
                return null;
            } catch (VerbsException noRoute) {
                return new ConnectionEvent.Failed(noRoute);
            }
        }
        VerbsException failure = event.failure(remote);
        if (failure != null) {
            return new ConnectionEvent.Failed(failure);
        }
        return switch (event.type()) {
            case RDMA_CM_EVENT_ADDR_RESOLVED -> {
                int error = Rdma.RESOLVE_ROUTE
                        .call(identifier.pointer(), resolveTimeoutMillis)
                        .error();
                yield error == 0 ? null : new ConnectionEvent.Failed(RawEvent.noRoute(remote, error));
            }
            case RDMA_CM_EVENT_ROUTE_RESOLVED -> new ConnectionEvent.Routed(identifier.devicePort());
            case RDMA_CM_EVENT_CONNECT_RESPONSE ->
                new ConnectionEvent.Accepted(event.readsServed(), event.readsInitiated(), event.privateData());
            case RDMA_CM_EVENT_ESTABLISHED -> new ConnectionEvent.Established();
            case RDMA_CM_EVENT_DISCONNECTED -> new ConnectionEvent.Disconnected();
            default -> null;
        };
    }

    @Override
    public void reserve() {
        identifier.moveToOwnChannel();
    }

    @Override
    public Transition transition(QueuePairState target) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Attributes.allocate(arena, target);
            int mask = negotiate(arena, attributes);
            Transition step = Attributes.readNegotiated(attributes, mask);
            if ((mask & Ibv.IBV_QP_TIMEOUT) != 0) {
                step = step.with(QueuePairAttribute.ACK_TIMEOUT_CODE, QpAttr.TIMEOUT.get(attributes));
            }
            if (target != QueuePairState.RTR) {
                return step;
            }
            // The kernel gives the partition only for the step to INIT, which the queue pair may have taken long ago.
            long initial = Attributes.allocate(arena, QueuePairState.INIT);
            return (negotiate(arena, initial) & Ibv.IBV_QP_PKEY_INDEX) == 0
                    ? step
                    : step.with(QueuePairAttribute.PARTITION_INDEX, QpAttr.PKEY_INDEX.get(initial));
        }
    }

    /** Fills in the attributes of the step to the state that they name, and returns their mask. */
    private int negotiate(Arena arena, long attributes) {
        MemorySegment mask = arena.allocate(JAVA_INT);
        check("set up the connection with", Rdma.INIT_QP_ATTR.call(identifier.pointer(), attributes, mask.address()));
        return mask.get(JAVA_INT, 0);
    }

    @Override
    public void request(ConnectionOffer offer) {
        try (Arena arena = Arena.ofConfined()) {
            Failures.check(
                    "connect to " + SocketAddresses.text(remote),
                    Rdma.CONNECT.call(identifier.pointer(), write(arena, offer)));
        }
    }

    @Override
    public void accept(ConnectionOffer offer) {
        try (Arena arena = Arena.ofConfined()) {
            check("accept", Rdma.ACCEPT.call(identifier.pointer(), write(arena, offer)));
        }
    }

    @Override
    public void reject(byte[] privateData) {
        try (Arena arena = Arena.ofConfined()) {
            // This fails only if the peer has given up already, which is just as good.
            Rdma.REJECT.call(identifier.pointer(), write(arena, privateData), privateData.length);
        }
    }

    @Override
    public void establish() {
        check("confirm the connection with", Rdma.ESTABLISH.call(identifier.pointer()));
    }

    @Override
    public void disconnect() {
        // This fails only if there is no connection left to end.
        Rdma.DISCONNECT.call(identifier.pointer());
    }

    @Override
    public EventDescriptor descriptor() {
        return identifier.descriptor();
    }

    @Override
    public void close() {
        identifier.close();
    }

    /** Checks a step of the handshake, which the kernel finds invalid once the peer has withdrawn. */
    private void check(String verb, Result result) {
        if (result.error() == EINVAL) {
            throw new ConnectionRejectedException(
                    "cannot " + verb + " " + SocketAddresses.text(remote)
                            + ": the peer has given up, or the connection has timed out",
                    new byte[0]);
        }
        Failures.check(verb + " " + SocketAddresses.text(remote), result);
    }

    private static long write(Arena arena, ConnectionOffer offer) {
        long parameters = ConnParam.STRUCT.allocate(arena);
        ConnParam.PRIVATE_DATA.set(parameters, write(arena, offer.privateData()));
        ConnParam.PRIVATE_DATA_LEN.set(parameters, offer.privateData().length);
        ConnParam.RESPONDER_RESOURCES.set(parameters, offer.readsServed());
        ConnParam.INITIATOR_DEPTH.set(parameters, offer.readsInitiated());
        ConnParam.RETRY_COUNT.set(parameters, offer.retryCount());
        ConnParam.RNR_RETRY_COUNT.set(parameters, offer.rnrRetryCount());
        ConnParam.SRQ.set(parameters, offer.usesSharedQueue() ? 1 : 0);
        ConnParam.QP_NUM.set(parameters, offer.queuePairNumber());
        return parameters;
    }

    private static long write(Arena arena, byte[] privateData) {
        return privateData.length == 0
                ? 0
                : arena.allocateFrom(JAVA_BYTE, privateData).address();
    }
}
