package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.DomainDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A protection domain. */
final class CheckedDomain implements ProtectionDomain {

    final CheckedDevice device;
    final Lifetime lifetime = new Lifetime("protection domain");
    final DomainDriver driver;

    CheckedDomain(CheckedDevice device) {
        this.device = device;
        this.driver = lifetime.create(device.driver::createDomain, device.lifetime);
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public MemoryRegion allocate(long bytes, Set<Access> rights) {
        return allocate(bytes, rights, Ordering.STRICT);
    }

    @Override
    public MemoryRegion allocate(long bytes, Set<Access> rights, Ordering ordering) {
        lifetime.ensureOpen();
        checkSize(bytes);
        Arena arena = device.host.openArena();
        try {
            return new CheckedRegion(this, allocateIn(arena, bytes), Access.setOf(rights), ordering, arena);
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        }
    }

    private MemorySegment allocateIn(Arena arena, long bytes) {
        try {
            return arena.allocate(bytes, device.host.pageBytes());
        } catch (OutOfMemoryError e) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES, "cannot allocate " + bytes + " bytes of native memory", e);
        }
    }

    @Override
    public MemoryRegion register(MemorySegment memory, Set<Access> rights) {
        return register(memory, rights, Ordering.STRICT);
    }

    @Override
    public MemoryRegion register(MemorySegment memory, Set<Access> rights, Ordering ordering) {
        checkSize(memory.byteSize());
        return new CheckedRegion(this, memory, Access.setOf(rights), ordering, null);
    }

    private void checkSize(long bytes) {
        // Some devices report all 64 bits set.
        long most = device.limits().regionBytes() < 0
                ? Long.MAX_VALUE
                : device.limits().regionBytes();
        Checks.withinLimit("a region's size in bytes", bytes, 1, most, device);
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        device.host.yieldPoint();
        CheckedQueuePair queuePair = new CheckedQueuePair(this, spec);
        device.remember(queuePair.driver, queuePair);
        return queuePair;
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int scatterEntries) {
        device.require(Capability.SHARED_RECEIVE_QUEUES);
        CheckedSharedQueue queue = new CheckedSharedQueue(this, depth, scatterEntries);
        device.remember(queue.driver, queue);
        return queue;
    }

    @Override
    public MemoryWindow createWindow() {
        device.require(Capability.MEMORY_WINDOWS);
        return new CheckedWindow(this);
    }

    @Override
    public AddressHandle createAddressHandle(AddressVector path) {
        device.checkPath(path);
        return new CheckedAddressHandle(this, path);
    }

    @Override
    public AddressHandle createReplyHandle(Completion received, MemorySegment buffer) {
        CompletionEntry datagram =
                Checks.ours(CompletionView.class, received, "completion").datagram("a sender");
        return createAddressHandle(ReplyPath.of(datagram, buffer, device.port()));
    }

    @Override
    public SendBatch newSendBatch(int capacity) {
        return new CheckedSendBatch(this, checkBatch(capacity));
    }

    @Override
    public ReceiveBatch newReceiveBatch(int capacity) {
        return new CheckedReceiveBatch(this, checkBatch(capacity));
    }

    private int checkBatch(int capacity) {
        lifetime.ensureOpen();
        DeviceLimits limits = device.limits();
        Checks.withinLimit(
                "a batch's capacity", capacity, 1, Math.max(limits.queueDepth(), limits.sharedQueueDepth()), device);
        return capacity;
    }

    @Override
    public void close() {
        lifetime.close(driver::close);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
