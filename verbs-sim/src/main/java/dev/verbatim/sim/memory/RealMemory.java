package dev.verbatim.sim.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/** The memory behind the arenas of all hosts on one fabric. */
public final class RealMemory {
    /** Page faults cost more than zeroing does, so only a simulation that has grown large gets lazy pages. */
    private static final long EAGER_BYTES = 128 << 20;

    private final AtomicLong heldBytes = new AtomicLong();

    MemorySegment allocate(Arena arena, long bytes, long alignment) {
        MemorySegment lazy = heldBytes.get() >= EAGER_BYTES ? LazyPages.tryAllocate(arena, bytes, alignment) : null;
        MemorySegment memory = lazy != null ? lazy : arena.allocate(bytes, alignment);
        heldBytes.addAndGet(bytes);
        return memory;
    }

    void freed(MemorySegment memory) {
        heldBytes.addAndGet(-memory.byteSize());
        if (memory.isMapped()) {
            LazyPages.forget(memory);
        }
    }
}
