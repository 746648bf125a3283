/**
 * Memory that the library pins: a {@link dev.verbatim.vbuf.PinnedMemory} is one block registered on every HCA and
 * charged to a {@link dev.verbatim.vbuf.PinBudget}, and a {@link dev.verbatim.vbuf.VbufPool} cuts such blocks into
 * buffers of one size.
 *
 * <p>An HCA is named by its position in the list of protection domains that the block or the pool was given.
 */
@NullMarked
package dev.verbatim.vbuf;

import org.jspecify.annotations.NullMarked;
