/** Reads, writes and atomics on a peer's exposed memory. */
@NullMarked
package dev.verbatim.fastpath.access;

import org.jspecify.annotations.NullMarked;
