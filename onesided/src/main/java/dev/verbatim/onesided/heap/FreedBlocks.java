package dev.verbatim.onesided.heap;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The hazard checks on the blocks of a heap that have been freed and not handed out again. They hold poison. */
public final class FreedBlocks {
    private static final byte POISON = (byte) 0xDB;
    private static final MemorySegment POISONED_PAGE =
            MemorySegment.ofArray(new byte[4096]).fill(POISON).asReadOnly();

    private record Block(long start, long end, CallSite site) {
        @Override
        public String toString() {
            return "bytes " + start + " to " + end + " of the heap, which were freed" + site;
        }
    }

    private final Inspector inspector;
    private final MemorySegment heap;
    private final TreeMap<Long, Block> byStart = new TreeMap<>();

    public FreedBlocks(Inspector inspector, MemorySegment heap) {
        this.inspector = inspector;
        this.heap = heap;
    }

    public void add(long start, long bytes) {
        heap.asSlice(start, bytes).fill(POISON);
        byStart.put(start, new Block(start, start + bytes, inspector.callSite()));
    }

    /** Reports an access that lies within a freed block. One that reaches beyond it may be a copy of the whole heap. */
    public void checkAccess(long offset, long length) {
        Map.Entry<Long, Block> below = byStart.floorEntry(offset);
        if (below != null && length > 0 && length <= below.getValue().end - offset) {
            inspector.raise(
                    Hazard.USED_AFTER_RELEASE, "an access" + inspector.callSite() + " goes to " + below.getValue());
        }
    }

    /** Reports stores to the freed blocks that a range touches, and forgets the bytes in that range. */
    public void reclaim(long start, long end) {
        Long below = byStart.floorKey(start);
        for (Block block :
                List.copyOf(byStart.subMap(below == null ? start : below, end).values())) {
            if (block.end > start) {
                checkPoison(block, Math.max(start, block.start), Math.min(end, block.end));
                byStart.remove(block.start);
                keep(new Block(block.start, start, block.site));
                keep(new Block(end, block.end, block.site));
            }
        }
    }

    private void keep(Block rest) {
        if (rest.start < rest.end) {
            byStart.put(rest.start, rest);
        }
    }

    private void checkPoison(Block block, long start, long end) {
        for (long at = start; at < end; at += POISONED_PAGE.byteSize()) {
            long bytes = Math.min(POISONED_PAGE.byteSize(), end - at);
            if (MemorySegment.mismatch(heap, at, at + bytes, POISONED_PAGE, 0, bytes) >= 0) {
                inspector.raise(Hazard.USED_AFTER_RELEASE, "something was stored in " + block);
                return;
            }
        }
    }
}
