package dev.verbatim.verbs.checked;

import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PEER_NUMBER;
import static dev.verbatim.verbs.QueuePairAttribute.PORT;
import static dev.verbatim.verbs.QueuePairAttribute.QUEUE_KEY;
import static dev.verbatim.verbs.QueuePairAttribute.READS_INITIATED;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_DELAY_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.TimerCodes;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.kernel.TransitionTable;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionOffer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a queue pair's settings and what is known of its peer into the usual steps from RESET to RTS. */
final class QueuePairSetup {
    private static final int PSN_BOUND = 1 << 24;

    volatile PathSettings path;

    private final CheckedQueuePair queuePair;
    private final CheckedDevice device;
    private final Set<Access> remoteAccess;
    private final boolean usesSharedQueue;
    private volatile int firstPsn;

    /** Kept here, since not every device reports its path when it is queried. */
    private volatile @Nullable PathSettings systemPath;

    QueuePairSetup(CheckedQueuePair queuePair, CheckedDevice device, QueuePairSpec spec) {
        this.queuePair = queuePair;
        this.device = device;
        this.path = spec.path();
        this.remoteAccess = spec.remoteAccess();
        this.usesSharedQueue = spec.sharedReceiveQueue().isPresent();
        this.firstPsn = randomPsn(device);
    }

    private static int randomPsn(CheckedDevice device) {
        return device.host.random().nextInt(PSN_BOUND);
    }

    /** A new PSN keeps packets of the last connection, still in the network, out of the next. */
    void renewPsn() {
        systemPath = null;
        firstPsn = randomPsn(device);
    }

    PathSettings pathInUse() {
        return Objects.requireNonNullElse(systemPath, path);
    }

    void setPath(PathSettings changed) {
        if (requireState(QueuePairState.RESET, QueuePairState.INIT) == QueuePairState.INIT
                && changed.partitionIndex() != path.partitionIndex()) {
            queuePair.modifyWithoutYielding(
                    Transition.to(QueuePairState.INIT).with(PARTITION_INDEX, changed.partitionIndex()));
        }
        path = changed;
    }

    int readDepth() {
        DeviceLimits limits = device.limits();
        return Math.min(path.readDepth(), Math.min(limits.readsInitiated(), limits.readsServed()));
    }

    QueuePairAddress address() {
        PortInfo port = device.port();
        return new QueuePairAddress(
                port.linkLayer(),
                port.lid(),
                path.gid().select(port).gid(),
                queuePair.number(),
                firstPsn,
                port.activeMtu().min(path.maxMtu()),
                readDepth(),
                port.needsGlobalRoute());
    }

    void initialize() {
        requireTransport(queuePair.transport() != Transport.UD, "has no peer; call activate");
        requireState(QueuePairState.RESET, QueuePairState.RESET);
        queuePair.modifyWithoutYielding(toInit().access(grantedAccess()));
    }

    // Devices without atomics may refuse the right to them.
    private Set<Access> grantedAccess() {
        return Access.setOf(remoteAccess.stream()
                .filter(right -> right != Access.REMOTE_ATOMIC || device.supports(Capability.ATOMICS))
                .toList());
    }

    void activate(int queueKey) {
        requireTransport(queuePair.transport() == Transport.UD, "needs a peer; call connect");
        requireState(QueuePairState.RESET, QueuePairState.RESET);
        queuePair.modifyWithoutYielding(toInit().with(QUEUE_KEY, queueKey));
        queuePair.modifyWithoutYielding(Transition.to(QueuePairState.RTR));
        queuePair.modifyWithoutYielding(Transition.to(QueuePairState.RTS).with(SEND_PSN, firstPsn));
    }

    void connect(QueuePairAddress peer) {
        requireTransport(queuePair.transport() != Transport.UD, "has no peer; call activate");
        PortInfo port = device.port();
        Transition toPeer = Transition.to(QueuePairState.RTR)
                .path(AddressVector.between(port, peer, path))
                .mtu(port.activeMtu().min(path.maxMtu()).min(peer.mtu()))
                .with(PEER_NUMBER, peer.number())
                .with(RECEIVE_PSN, peer.firstPsn());
        bringUp(toPeer, firstPsn, path.ackTimeoutCode(), peer.readDepth(), peer.readDepth());
    }

    /** Takes the addressing from the connection manager, and the rest from the settings. */
    void connect(ConnectionDriver connection, int readsServed, int readsInitiated) {
        Transition given = connection.transition(QueuePairState.RTR);
        Transition toPeer = Transition.to(QueuePairState.RTR)
                .path(given.path().orElseThrow())
                .mtu(given.mtu().orElseThrow())
                .with(PEER_NUMBER, given.get(PEER_NUMBER).orElseThrow())
                .with(RECEIVE_PSN, given.get(RECEIVE_PSN).orElseThrow());
        int partitionIndex = given.get(PARTITION_INDEX).orElse(0);
        if (partitionIndex != 0 && path.partitionIndex() == 0) {
            toPeer = toPeer.with(PARTITION_INDEX, partitionIndex);
        }
        Transition toRts = connection.transition(QueuePairState.RTS);
        PathSettings timed = withTimeoutOf(toRts);
        bringUp(toPeer, toRts.get(SEND_PSN).orElseThrow(), timed.ackTimeoutCode(), readsServed, readsInitiated);
        systemPath = pathOf(timed, toPeer);
    }

    /** The connection manager's timeout allows for the path's packet lifetime, so only one that the user has set is shorter. */
    private PathSettings withTimeoutOf(Transition given) {
        int code = given.get(ACK_TIMEOUT_CODE).orElse(0);
        Duration allRetries = code == 0
                ? Duration.ZERO
                : Duration.ofNanos(TimerCodes.ackTimeoutNanos(code)).multipliedBy(path.retryCount());
        return path.outlasting(allRetries);
    }

    private static PathSettings pathOf(PathSettings path, Transition toPeer) {
        AddressVector way = toPeer.path().orElseThrow();
        PathSettings found = path.serviceLevel(way.serviceLevel())
                .maxMtu(toPeer.mtu().orElseThrow())
                .partitionIndex(toPeer.get(PARTITION_INDEX).orElse(path.partitionIndex()));
        AddressVector.GlobalRoute route = way.route();
        return route == null
                ? found
                : found.gid(GidSelector.index(route.sourceGidIndex())).trafficClass(route.trafficClass());
    }

    void requireConnectable() {
        requireTransport(queuePair.transport() == Transport.RC, "cannot use the connection manager, which is for RC");
        requireState(QueuePairState.RESET, QueuePairState.INIT);
    }

    ConnectionOffer offer(int readsServed, int readsInitiated, byte[] privateData) {
        return new ConnectionOffer(
                queuePair.number(),
                Math.min(readDepth(), readsServed),
                Math.min(readDepth(), readsInitiated),
                path.retryCount(),
                path.rnrRetryCount(),
                usesSharedQueue,
                privateData);
    }

    /** Returns the local address that makes the connection manager go through this queue pair's port and GID. */
    @Nullable
    InetAddress sourceAddressFor(InetSocketAddress remote) {
        InetAddress peer = remote.getAddress();
        List<InetAddress> candidates = selectedAddresses().stream()
                .filter(address -> address.getAddress().length == peer.getAddress().length
                        && address.isLinkLocalAddress() == peer.isLinkLocalAddress())
                .toList();
        return switch (candidates.size()) {
            case 0 -> null;
            case 1 -> candidates.getFirst();
            default -> device.host.driver.chooseSource(candidates, remote);
        };
    }

    private List<InetAddress> selectedAddresses() {
        PortInfo port = device.port();
        GidSelector selector = path.gid();
        if (port.linkLayer() != LinkLayer.ETHERNET || selector.equals(GidSelector.automatic())) {
            return port.addresses();
        }
        List<Gid> selected =
                selector.candidates(port).stream().map(GidEntry::gid).toList();
        return port.addresses().stream()
                .filter(address -> selected.contains(Gid.of(address)))
                .toList();
    }

    private Transition toInit() {
        return Transition.to(QueuePairState.INIT)
                .with(PORT, device.devicePort().port())
                .with(PARTITION_INDEX, path.partitionIndex());
    }

    private void bringUp(Transition toPeer, int sendPsn, int ackTimeoutCode, int readsServed, int readsInitiated) {
        if (requireState(QueuePairState.RESET, QueuePairState.INIT) == QueuePairState.RESET) {
            initialize();
        }
        Transition toRtr =
                toPeer.with(READS_SERVED, Math.min(readDepth(), readsServed)).with(RNR_DELAY_CODE, path.rnrDelayCode());
        Transition toRts = Transition.to(QueuePairState.RTS)
                .with(SEND_PSN, sendPsn)
                .with(READS_INITIATED, Math.min(readDepth(), readsInitiated))
                .with(ACK_TIMEOUT_CODE, ackTimeoutCode)
                .with(RETRY_COUNT, path.retryCount())
                .with(RNR_RETRY_COUNT, path.rnrRetryCount());
        queuePair.modifyWithoutYielding(TransitionTable.restrict(queuePair.transport(), toRtr));
        queuePair.modifyWithoutYielding(TransitionTable.restrict(queuePair.transport(), toRts));
    }

    private void requireTransport(boolean suitable, String otherwise) {
        if (!suitable) {
            throw new IllegalStateException(queuePair + " " + otherwise);
        }
    }

    private QueuePairState requireState(QueuePairState one, QueuePairState other) {
        QueuePairState state = queuePair.state();
        if (state != one && state != other) {
            throw new IllegalStateException(queuePair + " is in " + state + "; take it to RESET first");
        }
        return state;
    }
}
