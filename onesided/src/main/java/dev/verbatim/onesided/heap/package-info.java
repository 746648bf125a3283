/** What a symmetric heap adds to a window: an allocator of offsets, and files through which ranks map each other. */
@NullMarked
package dev.verbatim.onesided.heap;

import org.jspecify.annotations.NullMarked;
