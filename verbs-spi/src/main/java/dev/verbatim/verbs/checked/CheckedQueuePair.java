package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.kernel.TransitionTable;
import dev.verbatim.verbs.provider.QueuePairDriver;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** A queue pair: its state machine here, and the rest handed to its posters and its set-up. */
final class CheckedQueuePair implements QueuePair {
    private static final String IN_RESET = "a queue pair in RESET takes no receives; initialize or connect it first";
    private static final String SHARED = "this queue pair uses a shared receive queue; post receives there";

    final CheckedDomain domain;
    final Lifetime lifetime = new Lifetime("queue pair");
    final QueuePairDriver driver;
    final FirstFailure firstFailure;
    final QueuePairSetup setup;

    private final Transport transport;
    private final int number;
    private final QueuePairCapacity capacity;
    private final boolean usesSharedQueue;
    final QueueGuard guard;
    private final SendPoster sends;
    private final ReceivePoster receives;
    private final Map<QueuePairAttribute, Transition> lastSetBy = new EnumMap<>(QueuePairAttribute.class);
    private int resets;

    CheckedQueuePair(CheckedDomain domain, QueuePairSpec spec) {
        this.domain = domain;
        this.transport = spec.transport();
        this.usesSharedQueue = spec.sharedReceiveQueue().isPresent();
        this.driver = QueuePairParts.of(domain, spec).create(lifetime, domain, spec);
        this.number = driver.number();
        this.capacity = driver.capacity();
        this.firstFailure = domain.device.trackFailures(number);
        this.guard = new QueueGuard(lifetime, spec.isSingleOwner(), domain.device.host.runtime);
        this.sends = new SendPoster(domain, guard, driver, transport, capacity);
        this.receives = new ReceivePoster(domain, guard, driver, capacity.receiveScatterEntries());
        this.setup = new QueuePairSetup(this, domain.device, spec);
        receives.refuse(usesSharedQueue ? SHARED : IN_RESET);
        lifetime.relabel(transport + " queue pair " + number);
    }

    @Override
    public ProtectionDomain domain() {
        return domain;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public Transport transport() {
        return transport;
    }

    @Override
    public QueuePairCapacity capacity() {
        return capacity;
    }

    @Override
    public QueuePairState state() {
        return guard.call(driver::state);
    }

    @Override
    public Transition attributes() {
        return guard.call(() -> {
            Transition given = Transition.to(driver.state());
            for (Map.Entry<QueuePairAttribute, Transition> set : lastSetBy.entrySet()) {
                Transition step = set.getValue();
                given = switch (set.getKey()) {
                    case ACCESS -> given.access(step.access().orElseThrow());
                    case PATH -> given.path(step.path().orElseThrow());
                    case MTU -> given.mtu(step.mtu().orElseThrow());
                    case NOTIFY_DRAINED -> given;
                    default -> given.with(set.getKey(), step.get(set.getKey()).orElseThrow());
                };
            }
            return driver.query(given);
        });
    }

    @Override
    public boolean placesDataInOrder() {
        return guard.call(driver::placesDataInOrder);
    }

    @Override
    public QueuePairAddress address() {
        return guard.call(setup::address);
    }

    @Override
    public PathSettings path() {
        return setup.pathInUse();
    }

    @Override
    public void setPath(PathSettings path) {
        guard.run(() -> setup.setPath(requireNonNull(path, "path")));
    }

    @Override
    public void initialize() {
        guard.run(setup::initialize);
    }

    @Override
    public void connect(QueuePairAddress peer) {
        domain.device.host.yieldPoint();
        guard.run(() -> setup.connect(peer));
    }

    @Override
    public Connection connect(InetSocketAddress remote, byte[] privateData, Duration timeout) {
        return CheckedConnection.connect(this, remote, privateData, timeout).establishedOrClosed();
    }

    @Override
    public Connection startConnect(InetSocketAddress remote, byte[] privateData, Duration timeout) {
        return CheckedConnection.connect(this, remote, privateData, timeout);
    }

    @Override
    public void activate(int queueKey) {
        guard.run(() -> setup.activate(queueKey));
    }

    @Override
    public void modify(Transition transition) {
        domain.device.host.yieldPoint();
        modifyWithoutYielding(transition);
    }

    void modifyWithoutYielding(Transition transition) {
        guard.run(() -> step(transition, "the program moved it to ERR"));
    }

    /** Returns how often it has been reset, which tells one connection's use of it from the next. */
    int resets() {
        return guard.call(() -> resets);
    }

    /** Moves a connected queue pair to ERR unless it has been reset since, and has its flushes name the cause. */
    void failIfConnected(int resetsAtConnect, String cause) {
        guard.tearDown(() -> {
            try {
                if (resets == resetsAtConnect && driver.state().compareTo(QueuePairState.RTR) >= 0) {
                    step(Transition.to(QueuePairState.ERR), cause);
                }
            } catch (VerbsException deviceFailed) {
                // Only a failed or removed device refuses this step, and its connections must still be able to close.
                firstFailure.note(deviceFailed.getMessage());
            }
        });
    }

    private void step(Transition transition, String causeOfError) {
        QueuePairState from = driver.state();
        QueuePairState to = transition.target();
        TransitionTable.check(transport, from, transition);
        checkValues(transition);
        driver.modify(transition);
        sends.steppedTo(to);
        transition.attributes().forEach(attribute -> lastSetBy.put(attribute, transition));
        if (!usesSharedQueue) {
            receives.refuse(to == QueuePairState.RESET ? IN_RESET : null);
        }
        if (to == QueuePairState.RESET) {
            resets++;
            lastSetBy.clear();
            setup.renewPsn();
        }
        if (to == QueuePairState.RESET || (from == QueuePairState.SQE && to == QueuePairState.RTS)) {
            firstFailure.clear();
        } else if (to == QueuePairState.ERR && from != QueuePairState.ERR) {
            firstFailure.note(causeOfError);
        }
    }

    private void checkValues(Transition transition) {
        CheckedDevice device = domain.device;
        transition.get(QueuePairAttribute.PORT).ifPresent(device::port);
        transition.path().ifPresent(device::checkPath);
        checkDepth(transition, QueuePairAttribute.READS_SERVED, device.limits().readsServed());
        checkDepth(
                transition, QueuePairAttribute.READS_INITIATED, device.limits().readsInitiated());
    }

    private void checkDepth(Transition transition, QueuePairAttribute attribute, int most) {
        Checks.withinLimit(attribute.name(), transition.get(attribute).orElse(0), 0, most, domain.device);
    }

    @Override
    public boolean postSend(long id, MemoryRegion source, long offset, long length, SendFlags flags) {
        return sends.postSend(id, source, offset, length, flags);
    }

    @Override
    public boolean postSendWithImmediate(
            long id, MemoryRegion source, long offset, long length, int immediate, SendFlags flags) {
        return sends.postSendWithImmediate(id, source, offset, length, immediate, flags);
    }

    @Override
    public boolean postDatagram(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            AddressHandle destination,
            int queuePairNumber,
            int queueKey,
            SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            SendRequestBuilder builder = sends.start(Opcode.SEND, id);
            builder.to(destination, queuePairNumber, queueKey);
            return sends.post(source, offset, length, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public boolean postWrite(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            SendFlags flags) {
        return sends.postTransfer(Opcode.WRITE, id, source, offset, length, remote, remoteOffset, flags);
    }

    @Override
    public boolean postWriteWithImmediate(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            int immediate,
            SendFlags flags) {
        return sends.postWriteWithImmediate(id, source, offset, length, remote, remoteOffset, immediate, flags);
    }

    @Override
    public boolean postRead(
            long id,
            MemoryRegion destination,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            SendFlags flags) {
        return sends.postTransfer(Opcode.READ, id, destination, offset, length, remote, remoteOffset, flags);
    }

    @Override
    public boolean postFetchAdd(
            long id,
            MemoryRegion result,
            long offset,
            RemoteRegion remote,
            long remoteOffset,
            long addend,
            SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            SendRequestBuilder builder = sends.start(Opcode.FETCH_ADD, id);
            builder.operands(addend, 0).target(remote, remoteOffset);
            return sends.post(result, offset, Long.BYTES, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public boolean postCompareSwap(
            long id,
            MemoryRegion result,
            long offset,
            RemoteRegion remote,
            long remoteOffset,
            long expected,
            long replacement,
            SendFlags flags) {
        boolean entered = guard.beginWork();
        try {
            SendRequestBuilder builder = sends.start(Opcode.COMPARE_SWAP, id);
            builder.operands(expected, replacement).target(remote, remoteOffset);
            return sends.post(result, offset, Long.BYTES, flags);
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public int post(SendBatch batch) {
        return sends.post(batch);
    }

    @Override
    public boolean postReceive(long id, MemoryRegion region, long offset, long length) {
        return receives.postReceive(id, region, offset, length);
    }

    @Override
    public boolean postReceive(long id) {
        return receives.postReceive(id);
    }

    @Override
    public int post(ReceiveBatch batch) {
        return receives.post(batch);
    }

    @Override
    public void close() {
        domain.device.host.yieldPoint();
        guard.close(() -> {
            driver.close();
            domain.device.forget(driver);
            domain.device.stopTracking(number, firstFailure);
        });
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
