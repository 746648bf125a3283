package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EADDRINUSE;
import static dev.verbatim.linux.abi.Linux.EHOSTUNREACH;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.EISCONN;
import static dev.verbatim.linux.abi.Linux.ETIMEDOUT;
import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.abi.CmStructs.UdParam;
import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.file.Remarks;
import dev.verbatim.linux.uverbs.Paths;
import dev.verbatim.sim.door.ManagedConnection;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.ConnectionOffer;
import dev.verbatim.verbs.provider.ListenerDriver;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id}: which commands it takes when, and the events that the simulator's connection turns into. */
final class CmId {
    /** The Q_Key of every queue pair of {@code RDMA_PS_UDP}. */
    static final int DATAGRAM_KEY = 0x0123_4567;

    private static final int USUAL_ACK_TIMEOUT_CODE = 14;
    private static final int MOST_BACKLOG = 1024;

    /** Linux waits for as long as the path's timeout, which on RoCE comes to this. */
    private static final long TIME_WAIT_NANOS = 512_000_000;

    private static final int DATAGRAM_REQUEST_BYTES = 180;
    private static final int DATAGRAM_REPLY_BYTES = 136;

    /** The status by which a peer says that it has no such datagram service, or refuses. */
    private static final int SERVICE_UNSUPPORTED = 1;

    private static final int SERVICE_REFUSED = 2;

    enum State {
        IDLE,
        BOUND,
        LISTENING,
        ADDRESS_RESOLVED,
        ROUTE_RESOLVED,
        REQUEST_SENT,
        REQUEST_RECEIVED,
        REPLY_SENT,
        REPLY_RECEIVED,
        ESTABLISHED,
        ENDED
    }

    final long handle;
    final boolean datagram;
    CmFile file;

    /** The program's name for it. A request has none, and so no events, until it is accepted. */
    long uid;

    State state = State.IDLE;
    int eventsReported;
    int trafficClass;
    int ackTimeoutCode = USUAL_ACK_TIMEOUT_CODE;
    boolean reusesAddress;

    private boolean saidDisconnect;
    private boolean heardDisconnect;

    /** As the program knows them, so perhaps aliases. */
    @Nullable
    InetSocketAddress local;

    @Nullable
    InetSocketAddress remote;

    CmHost.@Nullable Attachment attachment;

    @Nullable
    ManagedConnection connection;

    /** The read depths that are agreed so far, and the active end's retry count. */
    int readsServed;

    int readsInitiated;
    int retryCount;

    private final CmHost host;
    private final Remarks remarks;
    private final List<Runnable> onDestroy = new ArrayList<>();
    private int backlogLeft;

    CmId(CmHost host, CmFile file, boolean datagram, long uid, Remarks remarks) {
        this.host = host;
        this.file = file;
        this.datagram = datagram;
        this.uid = uid;
        this.remarks = remarks;
        this.handle = host.add(this);
        file.ids.add(this);
    }

    // ---- Addresses

    void bind(InetSocketAddress address) {
        expect(State.IDLE);
        CmHost.Attachment found =
                address.getAddress().isAnyLocalAddress() ? null : host.attachmentOf(address.getAddress());
        local = host.bind(this, address);
        attachment = found;
        state = State.BOUND;
    }

    boolean mayShareWith(CmId other) {
        return datagram != other.datagram || (reusesAddress && other.reusesAddress && other.state != State.LISTENING);
    }

    void resolve(@Nullable InetSocketAddress source, InetSocketAddress destination) {
        if (state == State.IDLE) {
            bind(source != null ? source : new InetSocketAddress(InetAddress.ofLiteral("0.0.0.0"), 0));
        }
        expect(State.BOUND);
        InetSocketAddress from = requireNonNull(local);
        remote = destination;
        if (Aliases.isAlias(destination.getAddress())) {
            attachment = attachment != null ? attachment : host.attachmentOf(destination.getAddress());
            local = from.getAddress().isAnyLocalAddress()
                    ? new InetSocketAddress(destination.getAddress(), from.getPort())
                    : from;
        } else {
            ManagedConnection probe = host.door.resolve(simulatedSource(), destination, trafficClass);
            ConnectionEvent event = probe.poll();
            probe.close();
            if (!(event instanceof ConnectionEvent.Routed routed)) {
                remarks.onFailedWork(
                        "no host has the address " + destination.getAddress().getHostAddress()
                                + ", or no active port leads there; use 127.0.0.1 for the host that listens on the port");
                report(CmEvent.Type.ADDR_ERROR, -EHOSTUNREACH);
                return;
            }
            attachment = host.attachmentOf(routed.port());
            local = new InetSocketAddress(probe.localAddress().getAddress(), from.getPort());
        }
        state = State.ADDRESS_RESOLVED;
        report(CmEvent.Type.ADDR_RESOLVED, 0);
    }

    private @Nullable InetAddress simulatedSource() {
        if (attachment == null) {
            return null;
        }
        List<InetAddress> own = attachment.port().addresses();
        InetAddress given = requireNonNull(local).getAddress();
        return own.contains(given) ? given : own.getFirst();
    }

    void resolveRoute() {
        expect(State.ADDRESS_RESOLVED);
        state = State.ROUTE_RESOLVED;
        report(CmEvent.Type.ROUTE_RESOLVED, 0);
    }

    // ---- The passive end

    void listen(int backlog) {
        if (state == State.IDLE) {
            bind(new InetSocketAddress(InetAddress.ofLiteral("0.0.0.0"), 0));
        }
        expect(State.BOUND);
        InetSocketAddress bound = requireNonNull(local);
        ListenerDriver listener;
        try {
            listener = host.door.listen(
                    Aliases.isAlias(bound.getAddress()) ? new InetSocketAddress(bound.getPort()) : bound);
        } catch (VerbsException refused) {
            throw refused.reason() == VerbsException.Reason.BUSY
                    ? new Errno(EADDRINUSE, refused.getMessage())
                    : refused;
        }
        backlogLeft = backlog <= 0 ? MOST_BACKLOG : Math.min(backlog, MOST_BACKLOG);
        state = State.LISTENING;
        onDestroy.add(host.files.watch(listener, () -> {
            for (ConnectionDriver request; (request = listener.poll()) != null; ) {
                onRequest((ManagedConnection) request, bound.getPort());
            }
        }));
        onDestroy.add(listener::close);
    }

    private void onRequest(ManagedConnection request, int port) {
        var asked = (ConnectionEvent.Requested) requireNonNull(request.poll());
        Aliases.Dialled dialled = host.aliases.dialled.getOrDefault(
                asked.remote(),
                new Aliases.Dialled(
                        asked.remote(),
                        new InetSocketAddress(request.localAddress().getAddress(), port),
                        false));
        if (backlogLeft == 0 || dialled.datagram() != datagram) {
            remarks.onFailedWork("a request to port " + port + " was refused: "
                    + (backlogLeft == 0 ? "its backlog was full" : "it is of the other port space"));
            request.close();
            return;
        }
        backlogLeft--;
        CmId passive = new CmId(host, file, datagram, 0, remarks);
        passive.local = dialled.to();
        passive.remote = dialled.from();
        passive.attachment = host.attachmentOf(asked.port());
        passive.ackTimeoutCode = ackTimeoutCode;
        passive.readsServed = asked.readsServed();
        passive.readsInitiated = asked.readsInitiated();
        passive.retryCount = request.peerOffer().retryCount();
        passive.state = State.REQUEST_RECEIVED;
        CmEvent event = CmEvent.of(this, passive, CmEvent.Type.CONNECT_REQUEST, 0);
        if (datagram) {
            UdParam.PRIVATE_DATA.set(event.parameters(), asked.privateData());
            UdParam.PRIVATE_DATA_LEN.set(event.parameters(), DATAGRAM_REQUEST_BYTES);
        } else {
            event.withOffer(request.peerOffer(), Connection.MAX_CONNECT_BYTES);
        }
        file.add(event);
        passive.follow(request);
    }

    void accept(long name, ConnectionOffer offer) {
        expect(State.REQUEST_RECEIVED);
        checkData(offer.privateData(), datagram ? DATAGRAM_REPLY_BYTES : ConnectionRequest.MAX_ACCEPT_BYTES);
        uid = name;
        readsServed = offer.readsServed();
        readsInitiated = offer.readsInitiated();
        state = datagram ? State.ENDED : State.REPLY_SENT;
        requireNonNull(connection).accept(offer);
    }

    void reject(byte[] data) {
        expect(State.REQUEST_RECEIVED, State.REPLY_RECEIVED, State.REQUEST_SENT, State.REPLY_SENT);
        checkData(data, ConnectionRequest.MAX_REJECT_BYTES);
        state = State.ENDED;
        requireNonNull(connection).reject(data);
    }

    /** The confirmation is never lost for good, so the event follows in any case. */
    void onDataBeforeEstablished() {
        if (state == State.ESTABLISHED) {
            throw new Errno(EISCONN, "the connection is established already");
        }
        expect(State.REPLY_SENT);
    }

    // ---- The active end

    void connect(ConnectionOffer offer) {
        expect(State.ROUTE_RESOLVED);
        checkData(offer.privateData(), datagram ? DATAGRAM_REQUEST_BYTES : Connection.MAX_CONNECT_BYTES);
        InetSocketAddress from = requireNonNull(local);
        InetSocketAddress to = requireNonNull(remote);
        InetAddress source = requireNonNull(simulatedSource());
        InetAddress target = Aliases.isAlias(to.getAddress())
                ? host.door.findListener(to.getPort()).orElse(source)
                : to.getAddress();
        ManagedConnection active = host.door.resolve(source, new InetSocketAddress(target, to.getPort()), trafficClass);
        InetSocketAddress key = new InetSocketAddress(source, from.getPort());
        host.aliases.dialled.put(key, new Aliases.Dialled(from, to, datagram));
        onDestroy.add(() -> host.aliases.dialled.remove(key));
        readsServed = offer.readsServed();
        retryCount = offer.retryCount();
        state = State.REQUEST_SENT;
        active.request(from.getPort(), offer);
        follow(active);
    }

    void establish() {
        expect(State.REPLY_RECEIVED);
        state = State.ESTABLISHED;
        requireNonNull(connection).establish();
    }

    // ---- Both ends

    void disconnect() {
        require(connection != null && !datagram, "the identifier has no connection");
        if (state == State.ESTABLISHED || state == State.ENDED) {
            requireNonNull(connection).disconnectAndAwaitReply();
            if (!saidDisconnect) {
                saidDisconnect = true;
                enterTimeWaitIfDue();
            }
        }
    }

    /** A synchronous {@code rdma_disconnect} waits for the next event, which is this if the peer's has been read. */
    private void enterTimeWaitIfDue() {
        if (saidDisconnect && heardDisconnect) {
            host.door.after(TIME_WAIT_NANOS, () -> {
                if (file.ids.contains(this)) {
                    report(CmEvent.Type.TIMEWAIT_EXIT, 0);
                }
            });
        }
    }

    private void onDisconnected(int status) {
        report(CmEvent.Type.DISCONNECTED, status);
        heardDisconnect = true;
        enterTimeWaitIfDue();
    }

    private void follow(ManagedConnection followed) {
        connection = followed;
        onDestroy.add(host.files.watch(followed, () -> {
            for (ConnectionEvent event; (event = followed.poll()) != null; ) {
                if (state != State.ENDED) {
                    onEvent(followed, event);
                }
            }
        }));
        onDestroy.add(followed::close);
    }

    private void onEvent(ManagedConnection followed, ConnectionEvent event) {
        switch (event) {
            case ConnectionEvent.Accepted _ when datagram -> onServiceFound(followed);
            case ConnectionEvent.Accepted reply -> {
                state = State.REPLY_RECEIVED;
                readsServed = reply.readsServed();
                readsInitiated = reply.readsInitiated();
                report(CmEvent.Type.CONNECT_RESPONSE, 0)
                        .withOffer(followed.peerOffer(), ConnectionRequest.MAX_ACCEPT_BYTES);
            }
            case ConnectionEvent.Established _ -> {
                state = State.ESTABLISHED;
                report(CmEvent.Type.ESTABLISHED, 0);
            }
            case ConnectionEvent.Disconnected _ -> {
                state = State.ENDED;
                onDisconnected(0);
            }
            case ConnectionEvent.Failed failed -> onFailure(failed.cause(), followed.rejectReason());
            case ConnectionEvent.Routed _, ConnectionEvent.Requested _ -> {}
        }
    }

    /** For datagrams, a connection only asks for the peer's queue pair and the way there. */
    private void onServiceFound(ManagedConnection followed) {
        state = State.ENDED;
        AddressVector path;
        try {
            path = followed.transition(QueuePairState.RTR).path().orElseThrow();
        } catch (VerbsException moved) {
            report(CmEvent.Type.ADDR_ERROR, -EHOSTUNREACH);
            return;
        }
        MemorySegment parameters = report(CmEvent.Type.ESTABLISHED, 0).parameters();
        UdParam.QP_NUM.set(parameters, followed.peerOffer().queuePairNumber());
        UdParam.QKEY.set(parameters, DATAGRAM_KEY);
        UdParam.PRIVATE_DATA.set(parameters, followed.peerOffer().privateData());
        UdParam.PRIVATE_DATA_LEN.set(parameters, DATAGRAM_REPLY_BYTES);
        Paths.AH_ATTR.write(UdParam.AH_ATTR.in(parameters), path);
    }

    private void onFailure(VerbsException cause, int rejectReason) {
        remarks.onFailedWork("a connection failed: " + cause.getMessage());
        if (state == State.ESTABLISHED && !(cause instanceof ConnectionRejectedException)) {
            onDisconnected(-ETIMEDOUT);
        } else if (!(cause instanceof ConnectionRejectedException rejected)) {
            report(CmEvent.Type.UNREACHABLE, -ETIMEDOUT);
        } else if (datagram) {
            boolean absent = rejectReason == ManagedConnection.INVALID_SERVICE_ID;
            report(CmEvent.Type.UNREACHABLE, absent ? SERVICE_UNSUPPORTED : SERVICE_REFUSED);
        } else {
            report(CmEvent.Type.REJECTED, rejectReason)
                    .withData(rejected.privateData(), ConnectionRequest.MAX_REJECT_BYTES);
        }
        state = State.ENDED;
    }

    private CmEvent report(CmEvent.Type type, int status) {
        CmEvent event = CmEvent.of(this, this, type, status);
        if (uid != 0) {
            file.add(event);
        }
        return event;
    }

    void onRead(CmEvent event) {
        eventsReported++;
        backlogLeft += event.subject().equals(this) ? 0 : 1;
    }

    void moveTo(CmFile other) {
        file.ids.remove(this);
        file = other;
        other.ids.add(this);
    }

    /** Requests that nobody has read go with their listener. */
    void destroy() {
        if (file.ids.remove(this)) {
            host.remove(this);
            onDestroy.forEach(Runnable::run);
            file.withdraw(this).forEach(event -> event.subject().destroy());
        }
    }

    private static void checkData(byte[] data, int most) {
        within("private_data_len", data.length, 0, most);
    }

    void expect(State... allowed) {
        if (!List.of(allowed).contains(state)) {
            throw new Errno(EINVAL, "the identifier is " + state + ", and must be one of " + List.of(allowed));
        }
    }
}
