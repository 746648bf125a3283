package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.cache.CacheCounters;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Runs steps on a real registration cache, and throws {@code AssertionError} if it hands out a registration that does
 * not belong to the memory asked for, keeps one beyond its memory, refuses without cause or exceeds a limit.
 */
public final class CacheHarness implements AutoCloseable {
    /** One allocation, with the registrations that the cache has made of it. */
    private static final class Block {
        final CacheStep.Origin origin;
        final Arena arena;
        final MemorySegment memory;
        final List<PinnedMemory> everRegistered = new ArrayList<>();
        /** The requests whose registrations the cache may still hand out. */
        final List<CacheStep.Acquire> cached = new ArrayList<>();

        boolean pinned;

        Block(CacheStep.Origin origin, Arena arena, byte[] contents) {
            this.origin = origin;
            this.arena = arena;
            MemorySegment heap = MemorySegment.ofArray(contents);
            memory = switch (origin) {
                case ARENA -> arena.allocate(contents.length).copyFrom(heap);
                case READ_ONLY -> arena.allocate(contents.length).copyFrom(heap).asReadOnly();
                case DIRECT_BUFFER ->
                    MemorySegment.ofBuffer(ByteBuffer.allocateDirect(contents.length))
                            .copyFrom(heap);
                case HEAP -> heap;
            };
        }

        boolean canRegister(CacheStep.Use use) {
            return origin != CacheStep.Origin.HEAP
                    && (origin != CacheStep.Origin.READ_ONLY || use == CacheStep.Use.SOURCE);
        }

        boolean mustHit(CacheStep.Acquire request) {
            return pinned && request.use() == CacheStep.Use.SOURCE;
        }

        boolean mayHit(CacheStep.Acquire request) {
            return mustHit(request) || cached.stream().anyMatch(earlier -> covers(earlier, request));
        }

        private static boolean covers(CacheStep.Acquire earlier, CacheStep.Acquire later) {
            return earlier.offset() <= later.offset()
                    && earlier.offset() + earlier.length() >= later.offset() + later.length()
                    && (later.use() == CacheStep.Use.SOURCE || later.use() == earlier.use());
        }
    }

    private record Held(Block block, MemorySegment range, Registration registration) {}

    private final Host host;
    private final CacheShape shape;
    private final PinBudget budget;
    private final List<Loopback> hcas = new ArrayList<>();
    private final RegistrationCache cache;
    private final List<Block> blocks = new ArrayList<>();
    private final List<Held> held = new ArrayList<>();
    private final RandomGenerator contents = new SplittableRandom(0);

    /** Builds a cache whose HCAs are separate protection domains of one device. */
    public CacheHarness(Device device, CacheShape shape) {
        this.host = device.host();
        this.shape = shape;
        budget = PinBudget.of(shape.bytes(shape.budgetPages()));
        while (hcas.size() < shape.hcas()) {
            hcas.add(new Loopback(device, CacheStep.BLOCK_BYTES));
        }
        cache = RegistrationCache.builder(
                        host, hcas.stream().map(Loopback::domain).toList())
                .budget(budget)
                .maxIdleBytes(shape.bytes(shape.idlePages()))
                .maxIdleRegions(shape.idleRegions())
                .threadSafe(shape.threadSafe())
                .build();
        while (blocks.size() < CacheStep.BLOCKS) {
            blocks.add(allocate(CacheStep.Origin.ARENA));
        }
    }

    /** Takes one step, and checks the limits. */
    public void apply(CacheStep step) {
        switch (step) {
            case CacheStep.Acquire request -> acquire(blocks.get(request.block()), request);
            case CacheStep.Carry(int pick, int hca) -> carry(pick, hca % shape.hcas());
            case CacheStep.Drop(int pick) -> drop(pick);
            case CacheStep.Pin(int block) ->
                blocks.get(block).pinned |= cache.pin(blocks.get(block).memory, Access.setOf());
            case CacheStep.Invalidate(int block) -> invalidate(blocks.get(block));
            case CacheStep.Replace(int block, CacheStep.Origin origin) -> free(blocks.set(block, allocate(origin)));
            case CacheStep.Evict _ -> {
                cache.evictIdle();
                expect("idle registrations after evicting all", counters().idleRegions(), 0);
            }
        }
        CacheCounters counters = counters();
        expect("the bytes charged to the budget", budget.reservedBytes(), counters.pinnedBytes());
        expect(
                "the idle limits are exceeded in " + counters,
                counters.idleBytes() > shape.bytes(shape.idlePages()) || counters.idleRegions() > shape.idleRegions(),
                false);
    }

    /** Returns the cache's counters. */
    public CacheCounters counters() {
        return cache.counters();
    }

    private Block allocate(CacheStep.Origin origin) {
        byte[] bytes = new byte[CacheStep.BLOCK_BYTES];
        contents.nextBytes(bytes);
        return new Block(origin, host.openArena(), bytes);
    }

    private void acquire(Block block, CacheStep.Acquire request) {
        CacheCounters before = counters();
        MemorySegment range = block.memory.asSlice(request.offset(), request.length());
        Registration registration = cache.acquire(range, rightsFor(request.use()));
        boolean hit = counters().hits() > before.hits();
        expect(request + " hits, with nothing to hit", hit && !block.mayHit(request), false);
        expect(request + " misses pinned memory", !hit && block.mustHit(request), false);
        boolean fits = PinnedMemory.chargeToRegister(request.length(), shape.hcas())
                <= budget.limitBytes() - before.pinnedBytes() + before.idleBytes();
        expect(request + " is granted", registration != null, hit || (fits && block.canRegister(request.use())));
        if (registration != null) {
            held.add(new Held(block, range, registration));
            block.everRegistered.add(registration.memory());
            if (request.use() != CacheStep.Use.REMOTE && block.origin != CacheStep.Origin.DIRECT_BUFFER) {
                block.cached.add(request);
            }
        }
    }

    private static Set<Access> rightsFor(CacheStep.Use use) {
        return switch (use) {
            case SOURCE -> Access.setOf();
            case DESTINATION -> Access.setOf(Access.LOCAL_WRITE);
            case REMOTE -> Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        };
    }

    private void carry(int pick, int hca) {
        if (!held.isEmpty()) {
            Held one = held.get(pick % held.size());
            byte[] arrived = hcas.get(hca)
                    .carry(one.registration.region(hca), one.registration.offsetOf(one.range, 0), one.range.byteSize());
            expect("the first wrong byte received", one.range.mismatch(MemorySegment.ofArray(arrived)), -1L);
        }
    }

    private void drop(int pick) {
        if (!held.isEmpty()) {
            held.remove(pick % held.size()).registration.release();
        }
    }

    private void invalidate(Block block) {
        cache.invalidate(block.memory);
        block.cached.clear();
        block.pinned = false;
    }

    private void free(Block block) {
        List<Held> its = held.stream().filter(one -> one.block.equals(block)).toList();
        held.removeAll(its);
        its.forEach(one -> one.registration.release());
        if (block.pinned && block.origin == CacheStep.Origin.DIRECT_BUFFER) {
            invalidate(block);
        }
        block.arena.close();
        cache.sweep();
        expect(
                "registrations that outlive their memory",
                block.everRegistered.stream()
                        .distinct()
                        .filter(CacheHarness::isRegistered)
                        .count(),
                0L);
    }

    private static boolean isRegistered(PinnedMemory memory) {
        try {
            return !memory.remotes().isEmpty();
        } catch (IllegalStateException closed) {
            return false;
        }
    }

    /** Releases and closes everything, and checks that nothing stays pinned. */
    @Override
    public void close() {
        held.forEach(one -> one.registration.release());
        cache.close();
        blocks.forEach(block -> block.arena.close());
        hcas.forEach(Loopback::close);
        expect("the bytes reserved after closing", budget.reservedBytes(), 0L);
    }
}
