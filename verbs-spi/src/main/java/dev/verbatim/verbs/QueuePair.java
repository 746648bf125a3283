package dev.verbatim.verbs;

import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * A send queue and a receive queue. Requests start in the order posted, run while the caller goes on, and end with a
 * {@link Completion}. Until then their buffers belong to the device.
 *
 * <p>A post never waits and allocates nothing. It returns false if the send queue is full, whose slots are freed only
 * by polling the completion of that request or a later one. It throws, and posts nothing:
 *
 * <ul>
 *   <li>{@code IllegalStateException} before RTS, or if the queue pair, a region or a region's memory is closed;
 *   <li>{@code IndexOutOfBoundsException} for a range outside its local or remote region;
 *   <li>{@code IllegalArgumentException} for an object of another protection domain, an operation that the transport
 *       lacks, or more buffers or inline bytes than the {@linkplain #capacity() capacity};
 *   <li>{@link VerbsException} if the device refuses the request.
 * </ul>
 *
 * <p>Keys and rights are checked later by the devices, and a violation shows in the completion. The methods here are
 * shortcuts for one buffer; {@link SendBatch} can express every request.
 */
public interface QueuePair extends ReceiveQueue, AutoCloseable {
    /** The bytes at the start of a datagram's receive buffer that are set aside for its route header. */
    int DATAGRAM_HEADER_BYTES = 40;

    /** Returns its protection domain. */
    ProtectionDomain domain();

    /** Returns the number by which completions and peers name it. */
    int number();

    /** Returns its transport. */
    Transport transport();

    /** Returns the sizes that the device granted. */
    QueuePairCapacity capacity();

    /** Queries the device for the state. */
    QueuePairState state();

    /**
     * Queries the device for the state, which is the result's {@linkplain Transition#target() target}, and for each attribute
     * that a step has set since RESET. The device may have rounded a value, and the PSNs may have moved on.
     *
     * @throws VerbsException {@code DEVICE_FAILED} if the device no longer answers
     */
    default Transition attributes() {
        return Transition.to(state());
    }

    /**
     * Returns whether incoming data is placed in ascending order within a request, so that a reader may poll its last
     * bytes. That does not hold for a region with {@link Ordering#RELAXED}.
     * Ask once the queue pair is in RTS. A device that cannot tell says false.
     */
    boolean placesDataInOrder();

    /**
     * Returns what a peer needs to connect. Its PSN changes with each step to RESET.
     *
     * @throws VerbsException {@code NOT_FOUND} if no GID matches the path settings
     */
    QueuePairAddress address();

    /**
     * Returns its path settings. While the connection manager has it connected, they have the GID, traffic class, service level,
     * partition and MTU that the system chose, so that another queue pair of this device can take the same way.
     */
    default PathSettings path() {
        throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, "this queue pair does not tell its path");
    }

    /**
     * Replaces the path settings that it was created with. Its {@link #address()} changes with them.
     *
     * @throws IllegalStateException unless it is in RESET or INIT
     */
    default void setPath(PathSettings path) {
        throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, "this queue pair keeps its path");
    }

    /** Takes an RC or UC queue pair from RESET to INIT, so that receives can be posted before it connects. */
    void initialize();

    /**
     * Takes an RC or UC queue pair from RESET or INIT to RTS. The peer must do the same with this one's {@link
     * #address()}, before the retries of the first request run out.
     *
     * @throws IllegalStateException in any other state, or on UD
     * @throws IllegalArgumentException if the peer is on another kind of network
     */
    void connect(QueuePairAddress peer);

    /**
     * Connects an RC queue pair, in RESET or INIT, to a {@link Listener} and waits until it is in RTS.
     *
     * @param privateData up to {@link Connection#MAX_CONNECT_BYTES} for the listener
     * @throws ConnectionRejectedException if the peer refuses, or nothing listens there
     * @throws VerbsException {@code UNREACHABLE}, {@code TIMED_OUT} or {@code INTERRUPTED}
     */
    Connection connect(InetSocketAddress remote, byte[] privateData, Duration timeout);

    /**
     * Starts the same without waiting. {@link Connection#poll()} carries it on, and reports how it ends.
     *
     * @throws VerbsException if it cannot even start, as when the system knows at once that there is no route
     */
    Connection startConnect(InetSocketAddress remote, byte[] privateData, Duration timeout);

    /**
     * Takes a UD queue pair from RESET to RTS. It accepts the datagrams that carry the given Q_Key.
     *
     * @throws IllegalStateException in any other state, or on RC or UC
     */
    void activate(int queueKey);

    /**
     * Takes one step of the state machine. A refused step changes nothing.
     *
     * @throws IllegalStateException if there is no such step from the current state
     * @throws IllegalArgumentException listing the missing and surplus attributes, or naming a bad port, GID or depth
     */
    void modify(Transition transition);

    /** Posts a SEND. */
    boolean postSend(long id, MemoryRegion source, long offset, long length, SendFlags flags);

    /** Posts a SEND with immediate data. */
    boolean postSendWithImmediate(
            long id, MemoryRegion source, long offset, long length, int immediate, SendFlags flags);

    /** Posts a SEND of at most one MTU on a UD queue pair. */
    boolean postDatagram(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            AddressHandle destination,
            int queuePairNumber,
            int queueKey,
            SendFlags flags);

    /** Posts a WRITE. */
    boolean postWrite(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            SendFlags flags);

    /** Posts a WRITE that also uses up a receive at the peer, and completes there. */
    boolean postWriteWithImmediate(
            long id,
            MemoryRegion source,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            int immediate,
            SendFlags flags);

    /** Posts a READ. A later request may take effect before it has read, unless that has {@link SendFlags#FENCE}. */
    boolean postRead(
            long id,
            MemoryRegion destination,
            long offset,
            long length,
            RemoteRegion remote,
            long remoteOffset,
            SendFlags flags);

    /** Posts an addition to an aligned 64-bit word. The old value goes to 8 bytes of {@code result}. */
    boolean postFetchAdd(
            long id,
            MemoryRegion result,
            long offset,
            RemoteRegion remote,
            long remoteOffset,
            long addend,
            SendFlags flags);

    /** Posts a compare-and-swap of an aligned 64-bit word. The old value goes to 8 bytes of {@code result}. */
    boolean postCompareSwap(
            long id,
            MemoryRegion result,
            long offset,
            RemoteRegion remote,
            long remoteOffset,
            long expected,
            long replacement,
            SendFlags flags);

    /**
     * Posts as many requests as fit, and removes those from the batch, so that posting it again goes on with the rest.
     * If any fails a check, none is posted.
     *
     * @return the number posted
     */
    int post(SendBatch batch);

    /**
     * Destroys the queue pair. Work that is still posted may never complete, but the device no longer touches its
     * buffers.
     *
     * @throws IllegalStateException if its {@link Connection} is still open
     */
    @Override
    void close();
}
