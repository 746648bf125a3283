package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.pool.CacheModel.Block;
import dev.verbatim.model.pool.CacheModel.Entry;
import dev.verbatim.model.pool.CacheModel.Origin;
import dev.verbatim.model.pool.CacheModel.Request;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.vbuf.cache.RegistrationCacheBuilder;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one registration cache from its building to its closing, and holds it to its {@link CacheModel}. */
final class CacheHarness {
    private static final int BLOCKS = 2;
    private static final int BLOCK_BYTES = Machine.MOST_BYTES;

    private record Held(Registration registration, Entry entry, Request request) {}

    private final Machine machine;
    private final List<Loopback> hcas;
    private final CacheModel model;
    private final RegistrationCache cache;
    private final boolean locks;
    private final List<Block> blocks = new ArrayList<>();
    private final List<Block> freed = new ArrayList<>();
    private final List<Held> held = new ArrayList<>();
    private final List<Held> stale = new ArrayList<>();
    private final List<Request> asked = new ArrayList<>();

    CacheHarness(Machine machine, CacheShape shape, List<Loopback> hcas) {
        this.machine = machine;
        this.hcas = hcas;
        model = new CacheModel(machine, shape);
        locks = shape.threadSafe();
        RegistrationCacheBuilder builder = RegistrationCache.builder(machine.host, machine.domainsOf(hcas))
                .budget(machine.budget.real)
                .maxIdleBytes(machine.setup.bytes(shape.idlePages()))
                .maxIdleRegions(shape.idleRegions())
                .threadSafe(locks);
        cache = (shape.cachesRemoteRights() ? builder.cachesRemoteRights(true) : builder).build();
        while (blocks.size() < BLOCKS) {
            blocks.add(allocate(blocks.isEmpty() ? Origin.AUTOMATIC : Origin.CONFINED));
        }
    }

    /** Draws rights, which are now and then inconsistent. */
    static Set<Access> rights(Generator generator) {
        return switch (generator.random().nextInt(12)) {
            case 0, 1, 2, 3, 4 -> Access.setOf();
            case 5, 6, 7 -> Access.setOf(Access.LOCAL_WRITE);
            case 8 -> Access.setOf(Access.LOCAL_WRITE, Access.BIND_WINDOW);
            case 9 -> Access.setOf(Access.values());
            case 10 -> Access.setOf(generator.pick(Access.values()));
            default -> Access.setOf(List.of(Access.LOCAL_WRITE, generator.pick(Access.values())));
        };
    }

    /** Acquires a registration, and often releases it at once, so that many are idle. */
    void acquire(Generator generator) {
        int before = held.size();
        machine.run(acquiring(request(generator), generator));
        if (held.size() > before && generator.oneIn(2)) {
            machine.run(releasing(held.getLast()));
        }
    }

    void release(Generator generator) {
        if (!held.isEmpty()) {
            machine.run(releasing(machine.anyOf(held)));
        }
    }

    /** Pins, invalidates, sweeps, evicts or asks for the counters. */
    void manage(Generator generator) {
        machine.run(managing(generator));
    }

    /** Has several threads acquire, release and manage at once. */
    void race(Generator generator) {
        if (!locks) {
            return;
        }
        List<Held> mine = new ArrayList<>(held);
        List<Call> calls = new ArrayList<>();
        while (calls.size() < 8) {
            boolean releases = !mine.isEmpty() && generator.oneIn(3);
            calls.add(
                    releases
                            ? releasing(mine.removeLast())
                            : generator.oneIn(4) ? managing(generator) : acquiring(request(generator), generator));
        }
        machine.race(calls);
    }

    /** Moves the range of a held registration through one HCA. */
    void carry(Generator generator) {
        Held one = held.isEmpty() ? null : machine.anyOf(held);
        if (one == null || !one.request.block().isAlive()) {
            return;
        }
        int hca = generator.random().nextInt(hcas.size());
        MemorySegment range = one.request.range();
        MemorySegment data = View.noise(range.byteSize(), generator);
        MemoryRegion region = one.registration.region(hca);
        long offset = one.registration.offsetOf(one.request.block().memory, one.request.offset());
        long bytes = range.byteSize();
        if (!one.request.hasAny(Access.LOCAL_WRITE)) {
            range.copyFrom(data);
            hcas.get(hca).send(0, near -> near.postSend(0, region, offset, bytes, SendFlags.SIGNALED), data);
        } else if (hcas.get(hca).receive(0, near -> near.postReceive(0, region, offset, bytes), data)) {
            expect("the first wrong byte received", range.mismatch(data), -1L);
        }
    }

    /** Frees a block, even if it is still registered, and allocates another in its place. */
    void replaceBlock(Generator generator) {
        int index = generator.random().nextInt(BLOCKS);
        Block block = blocks.set(index, allocate(generator.pick(Origin.values())));
        if (block.origin == Origin.DIRECT_BUFFER || generator.oneIn(4)) {
            machine.run(invalidating(new Request(block, 0, BLOCK_BYTES, Set.of())));
        }
        asked.removeIf(request -> request.block().equals(block));
        if (block.arena != null) {
            block.arena.close();
            freed.add(block);
        }
    }

    /** Has the device refuse more ranges than the cache remembers, and asks for the oldest two again. */
    void floodWithBadMemory(Generator generator) {
        Block block = machine.anyOf(blocks);
        IntFunction<Call> nth = offset -> acquiring(new Request(block, offset, 2, Set.of()), generator);
        machine.embargo = Reason.BAD_MEMORY;
        IntStream.rangeClosed(0, CacheModel.BAD_RANGES_REMEMBERED).mapToObj(nth).forEach(machine::run);
        machine.embargo = null;
        IntStream.of(1, 0).mapToObj(nth).forEach(machine::run);
    }

    void misuse(Generator generator) {
        MemorySegment memory = machine.anyOf(blocks).memory;
        expectThrows(
                "a range beyond its segment",
                IndexOutOfBoundsException.class,
                () -> cache.acquire(memory, 1, BLOCK_BYTES, Set.of()));
        if (!freed.isEmpty()) {
            machine.run(acquiring(new Request(machine.anyOf(freed), 0, 1, Set.of()), generator));
        }
        if (!held.isEmpty()) {
            Held one = machine.anyOf(held);
            Request whole = one.entry.request;
            long outside = generator.pick(whole.offset() - 1, whole.offset() + whole.length());
            expectThrows(
                    "a place outside a registration",
                    IndexOutOfBoundsException.class,
                    () -> one.registration.offsetOf(whole.block().memory, outside));
        }
        if (!stale.isEmpty()) {
            expectReleased(machine.anyOf(stale), generator);
        }
    }

    void check() {
        expect("the cache's counters", cache.counters(), model.counters());
    }

    int openRegions() {
        return model.counters().regions() * hcas.size();
    }

    /** Closes the cache, perhaps with registrations in use or under a window, and goes on to use it. */
    void close(Generator generator) {
        if (generator.oneIn(2)) {
            List.copyOf(held).forEach(one -> machine.run(releasing(one)));
        }
        Held bound = held.stream()
                .filter(one -> one.request.hasAny(Access.BIND_WINDOW)
                        && one.request.block().isAlive())
                .findFirst()
                .orElse(null);
        MemoryWindow window = bound == null ? null : hcas.getLast().bind(bound.registration.region(hcas.size() - 1));
        int inUse = model.inUse();
        if (bound != null && window != null) {
            machine.run(Call.ofVoid(
                    "closing under a window", locks, cache::close, call -> call.expectOutcome(Reason.BUSY)));
            model.close(bound.entry);
            check();
            machine.budget.check();
            window.close();
            machine.reached.add(PoolOutcome.CACHE_CLOSED_UNDER_A_WINDOW);
        } else {
            machine.run(Call.ofVoid("closing the cache", locks, cache::close, call -> {
                if (!call.expectOutcome(inUse == 0 ? Call.ACCEPTED : IllegalStateException.class)) {
                    call.expectMessage(" " + inUse + " of its registrations");
                    machine.reached.add(PoolOutcome.CACHE_CLOSED_IN_USE);
                }
            }));
            model.close(null);
            check();
        }
        machine.run(
                Call.ofVoid("closing the cache again", locks, cache::close, call -> call.expectOutcome(Call.ACCEPTED)));
        model.close(null);
        List<Held> out = List.copyOf(held);
        held.clear();
        out.stream().limit(2).forEach(one -> expectReleased(one, generator));
        MemorySegment memory = blocks.getFirst().memory;
        Runnable use = generator.pick(() -> cache.acquire(memory, Set.of()), () -> cache.pin(memory, Set.of()));
        machine.run(Call.ofVoid(
                "using a closed cache", locks, use, call -> call.expectOutcome(IllegalStateException.class)));
        check();
        blocks.stream().map(block -> block.arena).filter(Objects::nonNull).forEach(Arena::close);
    }

    @SuppressWarnings("MustBeClosedChecker") // A later step closes the arena.
    private Block allocate(Origin origin) {
        return switch (origin) {
            case SHARED -> closable(origin, machine.realHost.openArena());
            case CONFINED -> closable(origin, Arena.ofConfined());
            case AUTOMATIC -> new Block(origin, Arena.ofAuto().allocate(BLOCK_BYTES, Long.BYTES), null);
            case DIRECT_BUFFER ->
                new Block(origin, MemorySegment.ofBuffer(ByteBuffer.allocateDirect(BLOCK_BYTES)), null);
            case HEAP -> new Block(origin, MemorySegment.ofArray(new byte[BLOCK_BYTES]), null);
        };
    }

    private static Block closable(Origin origin, Arena arena) {
        return new Block(origin, arena.allocate(BLOCK_BYTES, Long.BYTES), arena);
    }

    /** Ranges lie on a coarse grid, so that they often contain, touch or just miss one another. */
    private Request request(Generator generator) {
        if (!asked.isEmpty() && generator.oneIn(4)) {
            return machine.anyOf(asked);
        }
        int offset = generator.pick(0, 0, 1, 200, PinBudget.PAGE_BYTES);
        int length = generator.oneIn(20)
                ? 0
                : generator.pick(1, 200, 201, PinBudget.PAGE_BYTES, PinBudget.PAGE_BYTES + 1, BLOCK_BYTES - offset);
        asked.add(new Request(machine.anyOf(blocks), offset, length, rights(generator)));
        return asked.getLast();
    }

    private Call acquiring(Request request, Generator generator) {
        boolean readOnly = generator.oneIn(8);
        MemorySegment whole = readOnly ? request.block().memory.asReadOnly() : request.block().memory;
        Supplier<@Nullable Object> body = generator.oneIn(2)
                ? () -> cache.acquire(whole.asSlice(request.offset(), request.length()), request.rights())
                : () -> cache.acquire(whole, request.offset(), request.length(), request.rights());
        return Call.of("acquiring " + request, locks, body, call -> {
            CacheModel.Answer answer = model.obtain(request, readOnly, false, call);
            call.expectOutcome(answer.outcome());
            expect(
                    call.what + " is granted",
                    call.value != null,
                    !answer.entries().isEmpty());
            if (call.value instanceof Registration registration) {
                Entry entry = identify(registration, answer.entries());
                model.retain(entry);
                boolean reused =
                        Stream.concat(held.stream(), stale.stream()).anyMatch(one -> one.registration == registration);
                expect("an object is reused despite hazard checks", reused && machine.setup.checksHazards(), false);
                held.add(new Held(registration, entry, request));
            }
        });
    }

    /** Finds which of the entries that could serve a request has done so. */
    private Entry identify(Registration registration, List<Entry> candidates) {
        PinnedMemory memory = registration.memory();
        Predicate<Entry> fits = entry -> entry.request.range().address()
                        == memory.segment().address()
                && entry.request.length() == memory.length()
                && IntStream.range(0, hcas.size())
                        .allMatch(hca -> registration.region(hca).rights().equals(entry.request.rights())
                                && registration.region(hca).domain().equals(hcas.get(hca).domain));
        Entry entry = candidates.stream()
                .filter(each -> each.memory == memory)
                .findFirst()
                .or(() -> candidates.stream()
                        .filter(each -> each.memory == null && fits.test(each))
                        .findFirst())
                .orElseThrow(() -> new AssertionError("a registration has other memory or rights than those of "
                        + candidates.stream().map(each -> each.request).toList()));
        entry.memory = memory;
        return entry;
    }

    private Call releasing(Held one) {
        return Call.ofVoid("releasing " + one.request, locks, one.registration::release, call -> {
            call.expectOutcome(Call.ACCEPTED);
            held.remove(one);
            stale.add(one);
            model.release(one.entry);
        });
    }

    private Call managing(Generator generator) {
        Request request = request(generator);
        return switch (generator.random().nextInt(8)) {
            case 0, 1 ->
                Call.of("pinning " + request, locks, () -> cache.pin(request.range(), request.rights()), call -> {
                    CacheModel.Answer answer = model.obtain(request, false, true, call);
                    if (call.expectOutcome(answer.outcome())) {
                        call.expectValue(!answer.entries().isEmpty());
                    }
                });
            case 2, 3 -> invalidating(request);
            case 4, 5 ->
                Call.ofVoid("sweeping", locks, cache::sweep, call -> {
                    call.expectOutcome(Call.ACCEPTED);
                    model.sweep();
                });
            case 6 -> Call.of("evicting", locks, cache::evictIdle, call -> call.expectValue(model.evictIdle()));
            default ->
                Call.of("the cache's counters", locks, cache::counters, call -> call.expectValue(model.counters()));
        };
    }

    private Call invalidating(Request range) {
        return Call.ofVoid("invalidating " + range, locks, () -> cache.invalidate(range.range()), call -> {
            call.expectOutcome(Call.ACCEPTED);
            model.invalidate(range);
        });
    }

    private void expectReleased(Held one, Generator generator) {
        Registration registration = one.registration;
        if (held.stream().noneMatch(other -> other.registration == registration)) {
            Runnable use = generator.pick(
                    registration::release,
                    registration::release,
                    registration::memory,
                    () -> registration.region(0),
                    () -> registration.offsetOf(one.request.range(), 0));
            machine.run(Call.ofVoid(
                    "using a released registration",
                    false,
                    use,
                    call -> call.expectOutcome(IllegalStateException.class)));
        }
    }
}
