package dev.verbatim.model.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The real counterpart of a {@link ModelSide}. */
final class DeviceSide implements AutoCloseable {
    private static final int GARBLE = 0x5A_5A5A;

    /** What outlives a registration, to be used after it. */
    private record Keys(long address, int local, int remote) {}

    final Device device;
    final PortInfo port;
    final ProtectionDomain domain;

    final SendBatch sends;
    final ReceiveBatch receives;
    Forgery forgery = Forgery.GARBLED;

    private final ProtectionDomain foreignDomain;
    private final Arena arena;
    private final MemorySegment memory;
    private final MemoryRegion[] regions = new MemoryRegion[Buffer.SLOTS];
    private final Keys[] keys = new Keys[Buffer.SLOTS];
    private final @Nullable Keys[] previousKeys = new Keys[Buffer.SLOTS];
    private final @Nullable SharedReceiveQueue sharedQueue;
    private @Nullable MemoryWindow window;
    private int windowKey;
    private int previousWindowKey;

    DeviceSide(Device device, byte[] contents) {
        this.device = device;
        port = device.port();
        arena = device.host().openArena();
        memory = arena.allocate(contents.length, Long.BYTES).copyFrom(MemorySegment.ofArray(contents));
        domain = device.createProtectionDomain();
        foreignDomain = device.createProtectionDomain();
        sharedQueue = device.supports(Capability.SHARED_RECEIVE_QUEUES)
                ? domain.createSharedReceiveQueue(DeviceQueuePair.DEPTH, DeviceQueuePair.SCATTER_ENTRIES)
                : null;
        window = device.supports(Capability.MEMORY_WINDOWS) ? domain.createWindow() : null;
        sends = domain.newSendBatch(DeviceQueuePair.MOST_IN_FLIGHT);
        receives = domain.newReceiveBatch(DeviceQueuePair.MOST_IN_FLIGHT);
    }

    SharedReceiveQueue sharedQueue() {
        return requireNonNull(sharedQueue);
    }

    byte[] contents() {
        return memory.toArray(ValueLayout.JAVA_BYTE);
    }

    void register(int slot, Set<Access> rights, boolean foreign) {
        MemorySegment range = memory.asSlice((long) slot * Buffer.SLOT_BYTES, Buffer.REGION_BYTES);
        MemoryRegion region = (foreign ? foreignDomain : domain).register(range, rights);
        regions[slot] = region;
        previousKeys[slot] = keys[slot];
        keys[slot] = new Keys(region.address(), region.localKey(), region.remoteKey());
    }

    MemoryRegion region(int slot) {
        return regions[slot];
    }

    long address(Buffer buffer) {
        return keys[buffer.slot()].address() + buffer.offset();
    }

    int localKey(Buffer buffer) {
        int key = keys[buffer.slot()].local();
        Keys previous = previousKeys[buffer.slot()];
        int otherKind = windowKey != 0 && buffer.length() % 2 == 0 ? windowKey : keys[buffer.slot()].remote();
        return buffer.forged()
                ? forge(
                        buffer,
                        key,
                        otherKind,
                        previous == null ? 0 : previous.local(),
                        neighbour(buffer).local())
                : key;
    }

    RemoteRegion remote(Buffer buffer, boolean throughWindow) {
        int key = throughWindow ? windowKey : keys[buffer.slot()].remote();
        if (buffer.forged()) {
            Keys previous = previousKeys[buffer.slot()];
            int previousKey = throughWindow ? previousWindowKey : previous == null ? 0 : previous.remote();
            key = forge(
                    buffer,
                    key,
                    keys[buffer.slot()].local(),
                    previousKey,
                    neighbour(buffer).remote());
        }
        return new RemoteRegion(address(buffer), buffer.length(), key);
    }

    private int forge(Buffer buffer, int key, int otherKind, int previous, int neighbour) {
        return switch (forgery) {
            case GARBLED -> key ^ GARBLE;
            case WRONG_TAG -> key ^ (1 + buffer.start() % 255);
            case OTHER_KIND -> otherKind;
            case PREVIOUS -> previous;
            case NEIGHBOUR -> neighbour;
            case ZERO -> 0;
        };
    }

    private Keys neighbour(Buffer buffer) {
        return keys[(buffer.slot() + 1) % Buffer.SLOTS];
    }

    SendBatch bind(long id, Buffer range, Set<Access> rights) {
        return sends.clear()
                .bind(id, requireNonNull(window), region(range.slot()), range.offset(), range.length(), rights);
    }

    void noteWindowKey() {
        previousWindowKey = windowKey;
        windowKey = requireNonNull(window).remote().key();
    }

    int windowKey() {
        return windowKey;
    }

    void replaceWindow() {
        requireNonNull(window).close();
        window = domain.createWindow();
    }

    @Override
    public void close() {
        if (window != null) {
            window.close();
        }
        if (sharedQueue != null) {
            sharedQueue.close();
        }
        Stream.of(regions).forEach(MemoryRegion::close);
        foreignDomain.close();
        domain.close();
        arena.close();
    }
}
