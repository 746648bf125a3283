/**
 * Memory that the library pins. A {@link dev.verbatim.vbuf.PinnedMemory} is one block, registered on every HCA and
 * charged to a {@link dev.verbatim.vbuf.PinBudget}. A pool cuts such blocks into buffers of one size, which are yours
 * from acquiring until their request has completed.
 *
 * {@snippet :
 * Vbuf vbuf = pool.acquire(Role.SEND); // null when the pool is exhausted
 * vbuf.bytes().writeLong(42);
 * vbuf.post(queuePair, SIGNALED);
 * while (cq.poll(16, completion -> pool.get(completion.id()).release()) == 0) {
 *     host.idle(deadline);
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.vbuf.VbufPool} and {@link dev.verbatim.vbuf.Vbuf}.
 *
 * <p>An HCA is named by its position in the list of protection domains that the block or the pool was given. A
 * <i>rail</i> is one of the queue pairs to a peer. A <i>checkpoint</i> deregisters memory and later registers it again
 * with new keys, so that a device can be closed in between.
 *
 * <p>In later releases, here and in the subpackages, enums may gain constants, so give a switch a default. Records
 * may gain components and keep their constructors, so use their accessors rather than record patterns.
 */
@NullMarked
package dev.verbatim.vbuf;

import org.jspecify.annotations.NullMarked;
