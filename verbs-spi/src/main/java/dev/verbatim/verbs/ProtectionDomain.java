package dev.verbatim.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/**
 * Groups queue pairs with the memory that they may touch. Creating throws a {@link VerbsException} when the device runs
 * out ({@code OUT_OF_RESOURCES}) or lacks the feature ({@code NOT_SUPPORTED}).
 */
public interface ProtectionDomain extends AutoCloseable {
    /** Returns its device. */
    Device device();

    /** Allocates page-aligned, zeroed memory and registers it. The memory is freed when the region is closed. */
    default MemoryRegion allocate(long bytes, Access... rights) {
        return allocate(bytes, Access.setOf(rights));
    }

    /** Does as {@link #allocate(long, Access...)} does. */
    MemoryRegion allocate(long bytes, Set<Access> rights);

    /** Does the same, and lets the device relax its ordering if so asked. */
    default MemoryRegion allocate(long bytes, Set<Access> rights, Ordering ordering) {
        return allocate(bytes, rights);
    }

    /**
     * Pins and registers the caller's memory, from any kind of arena. Close the region before freeing the memory:
     * nothing can prevent the reverse, and a device would go on writing to it.
     *
     * @throws IllegalArgumentException if the segment is empty, on the heap, or read-only and asked to be written; or if
     *     remote writing or atomics come without {@link Access#LOCAL_WRITE}
     * @throws IllegalStateException if its arena is closed
     * @throws WrongThreadException if it is confined to another thread
     * @throws VerbsException {@code PIN_LIMIT} or {@code BAD_MEMORY}
     */
    default MemoryRegion register(MemorySegment memory, Access... rights) {
        return register(memory, Access.setOf(rights));
    }

    /** Does as {@link #register(MemorySegment, Access...)} does. */
    MemoryRegion register(MemorySegment memory, Set<Access> rights);

    /** Does the same, and lets the device relax its ordering if so asked. */
    default MemoryRegion register(MemorySegment memory, Set<Access> rights, Ordering ordering) {
        return register(memory, rights);
    }

    /**
     * Creates a queue pair, in RESET.
     *
     * @throws IllegalArgumentException if a size is beyond the device's limits, or a queue is another device's
     */
    QueuePair createQueuePair(QueuePairSpec spec);

    /**
     * Creates a receive queue that several queue pairs can share.
     *
     * @throws IllegalArgumentException if a size is below 1 or beyond the device's limits
     */
    SharedReceiveQueue createSharedReceiveQueue(int depth, int scatterEntries);

    /** Creates an unbound memory window of type 2. */
    MemoryWindow createWindow();

    /**
     * Creates a destination for datagrams.
     *
     * @throws IllegalArgumentException if the port or the source GID does not exist, or Ethernet lacks a global route
     */
    AddressHandle createAddressHandle(AddressVector path);

    /** Creates a destination for datagrams to a peer's port, with the default path settings. */
    default AddressHandle createAddressHandle(QueuePairAddress peer) {
        return createAddressHandle(AddressVector.between(device().port(), peer, PathSettings.defaults()));
    }

    /**
     * Creates a destination for answering a datagram that came in at the device's port.
     *
     * @param received the datagram's completion
     * @param buffer the receive's buffer, which starts with {@link QueuePair#DATAGRAM_HEADER_BYTES} of route header
     */
    AddressHandle createReplyHandle(Completion received, MemorySegment buffer);

    /** Creates an empty, reusable list of up to {@code capacity} requests for this domain's send queues. */
    SendBatch newSendBatch(int capacity);

    /** Creates an empty, reusable list of up to {@code capacity} receives for this domain's receive queues. */
    ReceiveBatch newReceiveBatch(int capacity);

    @Override
    void close();
}
