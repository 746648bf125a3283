package dev.verbatim.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/**
 * A reusable list of requests for a send queue, posted with one doorbell: the general form of every post. For one
 * thread at a time. It allocates nothing once it has been filled for the first time.
 *
 * <p>An operation starts a request, and the calls after it refine that request.
 *
 * {@snippet :
 * batch.write(1, remote, 0).buffer(region, 0, 16).buffer(region, 4096, 512)
 *      .send(2).immediate(7).flags(SIGNALED);
 * while (batch.size() > 0) {
 *     if (qp.post(batch) == 0 && cq.poll(16, Completion::throwIfFailed) == 0) {
 *         host.idle(deadline);
 *     }
 * }
 * }
 *
 * <p>Starting a request in a full batch, or refining one in an empty batch, is an {@code IllegalStateException}. A
 * refinement that the operation cannot have is an {@code IllegalArgumentException}; a refinement that throws drops its request. Ranges in a {@link RemoteRegion} are
 * checked at the post; the raw forms leave all checks to the devices, so a test can post a wrong key.
 */
public interface SendBatch {
    /** Starts a SEND. */
    SendBatch send(long id);

    /** Starts a WRITE. */
    SendBatch write(long id, RemoteRegion remote, long remoteOffset);

    /** Starts a WRITE by address and rkey. */
    SendBatch rawWrite(long id, long remoteAddress, int remoteKey);

    /** Starts a READ. */
    SendBatch read(long id, RemoteRegion remote, long remoteOffset);

    /** Starts a READ by address and rkey. */
    SendBatch rawRead(long id, long remoteAddress, int remoteKey);

    /** Starts an addition to an aligned 64-bit word. It needs one buffer of 8 bytes, which gets the old value. */
    SendBatch fetchAdd(long id, RemoteRegion remote, long remoteOffset, long addend);

    /** Starts a compare-and-swap of an aligned 64-bit word. It needs one buffer of 8 bytes, which gets the old value. */
    SendBatch compareSwap(long id, RemoteRegion remote, long remoteOffset, long expected, long replacement);

    /** Starts a bind of a window, with remote rights only, to a range of a region that has {@link Access#BIND_WINDOW}. */
    SendBatch bind(long id, MemoryWindow window, MemoryRegion region, long offset, long length, Set<Access> rights);

    /** Starts the invalidation of a local window's key. */
    SendBatch invalidate(long id, int remoteKey);

    /** Adds a local buffer: a source of a SEND or WRITE, a destination of a READ or atomic. An empty one is left out. */
    SendBatch buffer(MemoryRegion region, long offset, long length);

    /** Adds a local buffer by address and lkey. It cannot be inline. */
    SendBatch rawBuffer(long address, long length, int localKey);

    /** Adds a source that need not be registered and may be on the heap, and sets {@link SendFlags#INLINE}. */
    SendBatch inline(MemorySegment source, long offset, long length);

    /** Adds immediate data to a SEND or WRITE, so that it uses up a receive and completes at the peer. */
    SendBatch immediate(int value);

    /** Makes a SEND without immediate data invalidate a window of the peer's. */
    SendBatch invalidating(int remoteKey);

    /** Addresses a SEND on a datagram queue pair. */
    SendBatch to(AddressHandle destination, int queuePairNumber, int queueKey);

    /** Adds flags. */
    SendBatch flags(SendFlags flags);

    /** Returns the number of requests not yet posted. */
    int size();

    /** Drops all requests. */
    SendBatch clear();
}
