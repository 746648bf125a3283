package dev.verbatim.fastpath.eager;

import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Unregistered blocks for packets that wait: in a backlog, or for delivery. Keeping those out of the pool means that a
 * slow channel cannot exhaust it. Blocks are reused, and freed when the endpoint closes; windows and backlogs bound them.
 */
public final class Scratch {
    private static final int SMALLEST_SHIFT = 6;

    private final Arena arena;
    private final List<Deque<MemorySegment>> freeByShift = new ArrayList<>();

    public Scratch(Host host) {
        arena = host.openArena();
        while (freeByShift.size() < Integer.SIZE) {
            freeByShift.add(new ArrayDeque<>(0));
        }
    }

    /** Returns a block of at least the given size, with whatever its last user left in it. */
    public MemorySegment take(int bytes) {
        int shift = shiftFor(bytes);
        MemorySegment block = freeByShift.get(shift).poll();
        return block != null ? block : arena.allocate(1L << shift, Long.BYTES);
    }

    public void release(MemorySegment block) {
        freeByShift.get(shiftFor((int) block.byteSize())).push(block);
    }

    public void close() {
        arena.close();
    }

    private static int shiftFor(int bytes) {
        return Math.max(SMALLEST_SHIFT, Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, bytes) - 1));
    }
}
