/** A host's memory as its devices see it: simulated addresses, pinned pages, keys, regions, windows and DMA. */
@NullMarked
package dev.verbatim.sim.memory;

import org.jspecify.annotations.NullMarked;
