package dev.verbatim.onesided.heap;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException;
import java.util.HashMap;
import java.util.Map;

/** A first-fit allocator of offsets. The same calls give the same offsets, which is all that makes a heap symmetric. */
public final class HeapSpace {
    final Holes holes = new Holes();
    private final Map<Long, Long> blockEnds = new HashMap<>();

    public HeapSpace(long bytes) {
        holes.add(0, bytes);
    }

    /** Returns where a block would go, and changes nothing. */
    public long find(long bytes, long alignment) {
        if (bytes < 1) {
            throw new IllegalArgumentException("a block needs at least 1 byte, not " + bytes);
        }
        if (Long.bitCount(alignment) != 1 || alignment < 0 || alignment > PinBudget.PAGE_BYTES) {
            throw new IllegalArgumentException(
                    "an alignment must be a power of two up to " + PinBudget.PAGE_BYTES + ", not " + alignment);
        }
        int shift = Long.numberOfTrailingZeros(alignment);
        long largest = holes.longest(shift);
        if (bytes <= largest) {
            return holes.firstFit(bytes, shift).alignedStart(shift);
        }
        throw new VerbsException(
                VerbsException.Reason.OUT_OF_RESOURCES,
                "the heap has no room for " + bytes + " bytes, only for " + largest
                        + "; free something or make the heap larger");
    }

    /** Takes the block that {@link #find} has found. */
    public void take(long start, long bytes) {
        Holes.Hole hole = requireNonNull(holes.floor(start));
        holes.remove(hole);
        holes.add(hole.start(), start);
        holes.add(start + bytes, hole.end());
        blockEnds.put(start, start + bytes);
    }

    public void requireBlock(long start) {
        if (!blockEnds.containsKey(start)) {
            throw new IllegalArgumentException("the heap has no block at offset " + start + "; was it freed before?");
        }
    }

    /** Frees a block, and returns its size. */
    public long free(long start) {
        requireBlock(start);
        long end = requireNonNull(blockEnds.remove(start));
        Holes.Hole before = holes.floor(start);
        Holes.Hole after = holes.floor(end);
        long from = start;
        long to = end;
        if (before != null && before.end() == start) {
            holes.remove(before);
            from = before.start();
        }
        if (after != null && after.start() == end) {
            holes.remove(after);
            to = after.end();
        }
        holes.add(from, to);
        return end - start;
    }
}
