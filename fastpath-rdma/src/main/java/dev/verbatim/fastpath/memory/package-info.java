/** An endpoint's memory: registered buffers, rings, unregistered blocks, and the kinds of memory that users send from. */
@NullMarked
package dev.verbatim.fastpath.memory;

import org.jspecify.annotations.NullMarked;
