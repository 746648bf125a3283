package dev.verbatim.sim.memory;

import dev.verbatim.sim.schedule.Scheduler;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Gives a host's memory addresses that do not depend on where the JVM happened to put it. Memory keeps its address
 * while it is allocated from the host or registered, so that, as on real hosts, two devices agree on it.
 */
public final class AddressSpace {
    private static final long FIRST_ADDRESS = 0x1000_0000_0000L;

    /** A range with a simulated address. */
    static final class Span {
        private final MemorySegment memory;
        private final long address;
        private int users = 1;

        private Span(MemorySegment memory, long address) {
            this.memory = memory;
            this.address = address;
        }

        long addressOf(MemorySegment part) {
            return address + part.address() - memory.address();
        }

        // Real addresses decide only whether one range lies within another, which is the same in every run.
        private boolean contains(MemorySegment part) {
            return part.scope().equals(memory.scope())
                    && part.address() + part.byteSize() <= memory.address() + memory.byteSize();
        }
    }

    private final Scheduler scheduler;
    private final ResourceTracker resources;
    private final RealMemory realMemory;
    private final TreeMap<Long, Span> spansByRealAddress = new TreeMap<>();
    private final Set<SimArena> arenas = new LinkedHashSet<>();
    private long nextAddress;

    public AddressSpace(Scheduler scheduler, ResourceTracker resources, RealMemory realMemory) {
        this.realMemory = realMemory;
        this.scheduler = scheduler;
        this.resources = resources;
        this.nextAddress = FIRST_ADDRESS + ((long) scheduler.random.nextInt(1 << 12) << 32);
    }

    public Arena openArena() {
        SimArena arena = new SimArena();
        arenas.add(arena);
        return arena;
    }

    public void freeAll() {
        List.copyOf(arenas).forEach(SimArena::close);
    }

    Span acquire(MemorySegment memory) {
        Map.Entry<Long, Span> below = spansByRealAddress.floorEntry(memory.address());
        if (below != null && below.getValue().contains(memory)) {
            below.getValue().users++;
            return below.getValue();
        }
        // Allocators align to 8 at least, so these bits come from the program's own offsets. Atomics depend on them.
        return add(memory, memory.address() & (Long.BYTES - 1));
    }

    void release(Span span) {
        assert span.users > 0;
        if (--span.users == 0) {
            spansByRealAddress.remove(span.memory.address(), span);
        }
    }

    private Span add(MemorySegment memory, long pageOffset) {
        Span span = new Span(memory, nextAddress + pageOffset);
        nextAddress += resources.pagesBytes(pageOffset, memory.byteSize()) + resources.pageBytes;
        spansByRealAddress.put(memory.address(), span);
        return span;
    }

    private final class SimArena implements Arena {
        @SuppressWarnings("MustBeClosedChecker") // Closed with this arena.
        private final Arena real = Arena.ofShared();

        private final ResourceTracker.Entry entry = resources.openWithoutFail("arena");
        private final List<Span> allocations = new ArrayList<>(1);

        @Override
        public MemorySegment allocate(long byteSize, long byteAlignment) {
            MemorySegment memory = realMemory.allocate(real, byteSize, byteAlignment);
            if (byteSize > 0) {
                // Aligned as much as was asked and no more, like malloc on a bad day.
                long pageOffset = Math.max(byteAlignment, 2 * Long.BYTES) % resources.pageBytes;
                scheduler.run(() -> {
                    allocations.add(add(memory, pageOffset));
                    resources.allocated(byteSize);
                });
            }
            return memory;
        }

        @Override
        public MemorySegment.Scope scope() {
            return real.scope();
        }

        @Override
        public void close() {
            scheduler.run(() -> {
                real.close();
                for (Span span : allocations) {
                    spansByRealAddress.remove(span.memory.address(), span);
                    realMemory.freed(span.memory);
                    resources.allocated(-span.memory.byteSize());
                }
                arenas.remove(this);
                entry.close();
            });
        }
    }
}
