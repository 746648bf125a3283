package dev.verbatim.onesided.firehose;

import dev.verbatim.vbuf.PinnedMemory;

/** The target's record of pinned pages. */
final class Region {
    /** One aligned stretch of a window, of the region size. */
    record Block(long window, long number) {}

    final Block block;
    final long start;
    final long end;
    final PinnedMemory memory;

    /** The firehoses on it. */
    int references;

    /** Whether a larger region has taken its place, so that it serves only those who already hold it. */
    boolean superseded;

    Region(Block block, long start, PinnedMemory memory) {
        this.block = block;
        this.start = start;
        this.end = start + memory.length();
        this.memory = memory;
    }
}
