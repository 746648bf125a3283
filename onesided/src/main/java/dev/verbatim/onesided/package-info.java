/**
 * One-sided memory. Each rank of a job exposes its part of a {@link dev.verbatim.onesided.Window}, and any rank puts,
 * gets and runs atomics on any part. Operations land in any order, until a fence, a lock or a barrier completes them.
 *
 * {@snippet :
 * try (OneSided world = OneSided.open(job, OneSidedConfig.defaults());
 *         Window window = world.allocate(1 << 20, Pinning.WHOLE)) {
 *     window.put((world.rank() + 1) % world.size(), 0, greeting);
 *     world.barrier(); // window.local() now holds the previous rank's greeting
 * }
 * }
 *
 * <p>Start at {@link dev.verbatim.onesided.OneSided}. A {@link dev.verbatim.onesided.SymmetricHeap} is a window that
 * hands out blocks.
 *
 * <p>In later releases enums may gain constants, so give a switch a default.
 */
@NullMarked
package dev.verbatim.onesided;

import org.jspecify.annotations.NullMarked;
