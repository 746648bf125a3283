package dev.verbatim.onesided.heap;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A first-fit allocator of offsets. The same calls give the same offsets, which is all that makes a heap symmetric. */
public final class HeapSpace {
    private final TreeMap<Long, Long> freeEnds = new TreeMap<>();
    private final Map<Long, Long> blockEnds = new HashMap<>();

    public HeapSpace(long bytes) {
        freeEnds.put(0L, bytes);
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
        long largest = 0;
        for (Map.Entry<Long, Long> free : freeEnds.entrySet()) {
            long start = (free.getKey() + alignment - 1) & -alignment;
            if (bytes <= free.getValue() - start) {
                return start;
            }
            largest = Math.max(largest, free.getValue() - start);
        }
        throw new VerbsException(
                VerbsException.Reason.OUT_OF_RESOURCES,
                "the heap has no room for " + bytes + " bytes, only for " + largest
                        + "; free something or make the heap larger");
    }

    /** Takes the block that {@link #find} has found. */
    public void take(long start, long bytes) {
        Map.Entry<Long, Long> free = requireNonNull(freeEnds.floorEntry(start));
        freeEnds.remove(free.getKey());
        addFree(free.getKey(), start);
        addFree(start + bytes, free.getValue());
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
        Long endOfNext = freeEnds.remove(end);
        Map.Entry<Long, Long> before = freeEnds.lowerEntry(start);
        boolean joinsBefore = before != null && before.getValue() == start;
        addFree(joinsBefore ? requireNonNull(before).getKey() : start, endOfNext == null ? end : endOfNext);
        return end - start;
    }

    private void addFree(long start, long end) {
        if (start < end) {
            freeEnds.put(start, end);
        }
    }
}
