package dev.verbatim.vbuf;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Ordinary pages, which the arena has zeroed. */
enum StandardAllocator implements Allocator {
    INSTANCE;

    @Override
    public MemorySegment allocate(Arena arena, long bytes) {
        return arena.allocate(bytes, PinBudget.PAGE_BYTES);
    }
}
