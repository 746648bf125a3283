package dev.verbatim.sim.connect;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.door.ManagedConnection;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.ConnectionOffer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of a managed connection. A message to the peer is an action that its transport runs on arrival. */
final class SimConnection implements ManagedConnection, Mailbox.Owner {
    private static final int MAX_EVENTS = 8;
    private static final int PSN_BOUND = 1 << 24;
    private static final int HOP_LIMIT = 64;
    private static final byte[] NO_DATA = {};

    /** Linux asks 16 times, and waits 4.3 s for each answer. */
    private static final long DISCONNECT_PATIENCE_NANOS = 69_000_000_000L;

    private enum Stage {
        UNANNOUNCED,
        HANDSHAKING,
        ESTABLISHED,
        DISCONNECTING,
        ENDED
    }

    private final ConnectionManager manager;
    private final Scheduler scheduler;
    private final Mailbox<ConnectionEvent> events;
    private final int firstPsn;
    private final ResourceTracker.Entry entry;

    private Stage stage = Stage.UNANNOUNCED;
    private @Nullable CmTransport transport;
    private @Nullable SimConnection peer;
    private InetAddress local = InetAddress.getLoopbackAddress();
    private InetAddress remote = InetAddress.getLoopbackAddress();
    private int localPort;
    private int servicePort;
    private int trafficClass;
    private int rejectReason = CONSUMER_DEFINED;
    private boolean owesReply;
    private @Nullable ConnectionOffer ownOffer;
    private @Nullable Event givingUp;

    SimConnection(ConnectionManager manager) {
        this.manager = manager;
        this.scheduler = manager.host.scheduler();
        this.events = new Mailbox<>(manager.host.activity(), MAX_EVENTS);
        this.firstPsn = scheduler.random.nextInt(PSN_BOUND);
        manager.connections.add(this);
        this.entry = manager.host.resources().openWithoutFail("connection");
    }

    void routed(Port here, InetAddress from, Port there, InetSocketAddress to, int pathClass) {
        open(here, from, there, to.getAddress(), pathClass);
        servicePort = to.getPort();
        events.offer(new ConnectionEvent.Routed(here.name));
    }

    private void open(Port here, InetAddress from, Port there, InetAddress to, int pathClass) {
        local = from;
        remote = to;
        trafficClass = pathClass;
        transport = new CmTransport(scheduler, here, there, () -> unreachable(there + " does not answer"));
    }

    void unreachable(String why) {
        end(new ConnectionEvent.Failed(new VerbsException(VerbsException.Reason.UNREACHABLE, why)));
    }

    private void rejected(String why, byte[] privateData) {
        end(new ConnectionEvent.Failed(new ConnectionRejectedException(why, privateData)));
    }

    private void end(ConnectionEvent event) {
        if (stage != Stage.ENDED) {
            stage = Stage.ENDED;
            events.offer(event);
        }
    }

    private CmTransport transport() {
        return requireNonNull(transport);
    }

    // The peer is looked up on arrival, since the request ahead of this message is what creates it.
    private void tellPeer(String what, Consumer<SimConnection> message) {
        transport().send(what, () -> {
            if (peer != null && peer.stage != Stage.ENDED) {
                message.accept(peer);
            }
        });
    }

    @Override
    public Mailbox<?> mailbox() {
        return events;
    }

    @Override
    public @Nullable ConnectionEvent poll() {
        scheduler.enter();
        try {
            return events.poll();
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public Transition transition(QueuePairState target) {
        return scheduler.call(() -> {
            Port here = transport().here;
            Port there = transport().there;
            SimConnection other = requireNonNull(peer);
            if (!here.ipAddresses().contains(local)) {
                throw new VerbsException(
                        VerbsException.Reason.UNREACHABLE,
                        here + " no longer has the address " + local.getHostAddress());
            }
            boolean roce = here.linkLayer == LinkLayer.ETHERNET;
            PortInfo far = there.info();
            Gid gid = roce ? Gid.of(remote) : far.gids().getFirst().gid();
            QueuePairAddress address =
                    new QueuePairAddress(there.linkLayer, there.lid(), gid, 0, 0, there.mtu, 0, far.needsGlobalRoute());
            PathSettings path = PathSettings.defaults()
                    .gid(roce ? GidSelector.inSubnet(local, Integer.SIZE) : GidSelector.automatic())
                    .trafficClass(trafficClass)
                    .hopLimit(HOP_LIMIT);
            return Transition.to(target)
                    .path(AddressVector.between(here.info(), address, path))
                    .mtu(here.mtu.min(there.mtu))
                    .with(QueuePairAttribute.PEER_NUMBER, peerOffer().queuePairNumber())
                    .with(QueuePairAttribute.RECEIVE_PSN, other.firstPsn)
                    .with(QueuePairAttribute.SEND_PSN, firstPsn);
        });
    }

    @Override
    public void request(ConnectionOffer offer) {
        scheduler.run(() -> request(manager.freePort(), offer));
    }

    @Override
    public void request(int fromPort, ConnectionOffer offer) {
        if (stage == Stage.UNANNOUNCED) {
            stage = Stage.HANDSHAKING;
            ownOffer = offer;
            localPort = fromPort;
            InetSocketAddress from = localAddress();
            transport().send("request", () -> deliverRequest(from, offer));
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return new InetSocketAddress(local, localPort);
    }

    @Override
    public ConnectionOffer peerOffer() {
        return requireNonNull(requireNonNull(peer).ownOffer);
    }

    @Override
    public int rejectReason() {
        return rejectReason;
    }

    private void deliverRequest(InetSocketAddress from, ConnectionOffer offer) {
        Port there = transport().there;
        ConnectionManager far = manager.managers.apply(there.node);
        String target = remote.getHostAddress() + ":" + servicePort;
        if (!there.ipAddresses().contains(remote)) {
            unreachable("no port has the address " + remote.getHostAddress() + " any more");
            return;
        }
        Optional<SimListener> listener = far.listenerFor(remote, servicePort);
        if (listener.isEmpty()) {
            rejectReason = INVALID_SERVICE_ID;
            rejected("nothing listens at " + target, NO_DATA);
            return;
        }
        SimConnection passive = new SimConnection(far);
        peer = passive;
        passive.peer = this;
        passive.localPort = servicePort;
        passive.stage = Stage.HANDSHAKING;
        passive.open(there, remote, transport().here, local, trafficClass);
        passive.events.offer(new ConnectionEvent.Requested(
                there.name, from, offer.readsInitiated(), offer.readsServed(), offer.privateData()));
        if (!listener.get().offer(passive)) {
            String why = "the backlog of " + target + " is full: " + listener.get().backlog
                    + " requests wait for it to poll; connect fewer at once, or try again";
            passive.tellPeer("rejection", active -> active.rejected(why, NO_DATA));
            passive.stage = Stage.ENDED;
            passive.close();
        }
    }

    @Override
    public void accept(ConnectionOffer offer) {
        scheduler.run(() -> {
            ownOffer = offer;
            if (stage == Stage.HANDSHAKING) {
                tellPeer(
                        "acceptance",
                        active -> active.events.offer(new ConnectionEvent.Accepted(
                                offer.readsInitiated(), offer.readsServed(), offer.privateData())));
            }
        });
    }

    @Override
    public void reject(byte[] privateData) {
        scheduler.run(() -> {
            if (stage == Stage.HANDSHAKING) {
                String who = local.getHostAddress();
                tellPeer(
                        "rejection",
                        other -> other.rejected("the peer at " + who + " refused the connection", privateData));
            }
            stage = Stage.ENDED;
        });
    }

    @Override
    public void establish() {
        scheduler.run(() -> {
            if (stage == Stage.HANDSHAKING) {
                stage = Stage.ESTABLISHED;
                tellPeer("confirmation", passive -> {
                    passive.stage = Stage.ESTABLISHED;
                    passive.events.offer(new ConnectionEvent.Established());
                });
            }
        });
    }

    @Override
    public void disconnect() {
        scheduler.run(this::hangUp);
    }

    @Override
    public void disconnectAndAwaitReply() {
        if (stage == Stage.ESTABLISHED) {
            stage = Stage.DISCONNECTING;
            tellPeer("disconnect", other -> {
                other.owesReply = other.stage != Stage.DISCONNECTING;
                other.end(new ConnectionEvent.Disconnected());
            });
            givingUp = Event.of(() -> unreachable("the peer never answered the disconnect"));
            scheduler.timeline.schedule(givingUp, scheduler.timeline.after(DISCONNECT_PATIENCE_NANOS));
        } else if (stage != Stage.DISCONNECTING) {
            hangUp();
        }
    }

    void hangUp() {
        if (stage == Stage.ESTABLISHED || owesReply) {
            tellPeer(owesReply ? "reply" : "disconnect", other -> other.end(new ConnectionEvent.Disconnected()));
            owesReply = false;
        }
        if (givingUp != null) {
            scheduler.timeline.cancel(givingUp);
        }
        reject(NO_DATA);
    }

    @Override
    public void close() {
        scheduler.run(() -> {
            hangUp();
            manager.connections.remove(this);
            entry.close();
        });
    }
}
