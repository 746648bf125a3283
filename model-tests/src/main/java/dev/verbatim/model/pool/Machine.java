package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The host, the protection domains and the allocator as the library sees them. They refuse set-up calls now and then,
 * tell each {@link Call} of its refusals and its locks, and count what is open. The clock moves only when it is told to.
 */
final class Machine implements AutoCloseable {
    /** The most that one request moves. */
    static final int MOST_BYTES = 3 * PinBudget.PAGE_BYTES;

    private static final Duration PAUSE = Duration.ofNanos(1000);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    final PoolSetup setup;
    final Host realHost;
    final Host host;
    final Budget budget;
    final Set<PoolOutcome> reached = EnumSet.noneOf(PoolOutcome.class);

    /** The far end of every transfer. */
    final MemorySegment landing;

    /** The user's memory, for one step at a time. */
    final MemorySegment scratch;

    long nanoTime;
    Generator generator = new Generator(new SplittableRandom(0));

    /** Why every registration is refused, if it is. */
    @Nullable
    Reason embargo;

    private final List<Device> devices;
    private final Supplier<List<Injection>> injections;
    private final Arena own;
    private final Map<Thread, Call> calls = new HashMap<>();
    private final Map<MemoryRegion, MemorySegment.Scope> regions = new LinkedHashMap<>();
    private int arenas;
    private long tickets;

    Machine(List<Device> devices, PoolSetup setup, Supplier<List<Injection>> injections) {
        this.devices = devices;
        this.setup = setup;
        this.injections = injections;
        realHost = devices.getFirst().host();
        host = Spy.on(
                Host.class,
                realHost,
                Map.of(
                        "checksHazards", _ -> setup.checksHazards(),
                        "nanoTime", _ -> nanoTime,
                        "newLock", _ -> newLock(),
                        "openArena", _ -> openArena()));
        budget = new Budget(setup.bytes(setup.budgetPages()));
        own = realHost.openArena();
        landing = own.allocate(MOST_BYTES);
        scratch = own.allocate(MOST_BYTES);
    }

    /** Opens a protection domain for each HCA. */
    List<Loopback> openHcas() {
        return IntStream.range(0, setup.hcas())
                .mapToObj(this::openHca)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    Loopback openHca(int hca) {
        return new Loopback(this, devices.get(hca % devices.size()));
    }

    List<ProtectionDomain> domainsOf(List<Loopback> hcas) {
        return IntStream.range(0, hcas.size())
                .mapToObj(hca -> spyOn(hcas.get(hca).domain, hca))
                .toList();
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(generator.random().nextInt(choices.size()));
    }

    /** Counts the faults so far that correct code need not survive. */
    long damage() {
        return injections.get().stream()
                .filter(struck -> !struck.fault().isSurvivable())
                .count();
    }

    boolean hasStruck(Fault fault) {
        return injections.get().stream().anyMatch(struck -> struck.fault() == fault);
    }

    /** Makes a call and checks it. */
    void run(Call call) {
        make(call);
        call.check();
    }

    /** Deals calls of one thread-safe object to several threads, and checks them in the order in which they locked it. */
    void race(List<Call> racing) {
        int threads = generator.pick(2, 3);
        List<Task<Boolean>> tasks = IntStream.range(0, threads)
                .mapToObj(thread -> realHost.spawn("user " + thread, () -> {
                    for (int index = thread; index < racing.size(); index += threads) {
                        racing.get(index).onAnotherThread = true;
                        make(racing.get(index));
                    }
                    return true;
                }))
                .toList();
        tasks.forEach(task -> task.join(PATIENCE));
        racing.stream().sorted(Comparator.comparingLong(call -> call.ticket)).forEach(Call::check);
    }

    /** Returns the standard allocator, or one whose memory is dirty and that sometimes fails or breaks its contract. */
    Allocator allocator(boolean custom) {
        return custom ? this::allocate : Allocator.standard();
    }

    /** Expects the library to hold exactly so much. */
    void check(int openRegions, int openArenas) {
        regions.keySet().removeIf(Machine::isClosed);
        expect("the open regions", regions.size(), openRegions);
        expect("the open arenas", arenas, openArenas);
        budget.check();
    }

    private void make(Call call) {
        calls.put(Thread.currentThread(), call);
        call.run();
        calls.remove(Thread.currentThread());
    }

    private Call current() {
        return requireNonNull(calls.get(Thread.currentThread()));
    }

    private Lock newLock() {
        Lock lock = realHost.newLock();
        Runnable take = () -> {
            lock.lock();
            Call call = calls.get(Thread.currentThread());
            if (call != null && call.locksHeld++ == 0) {
                expect(call.what + " let go of the lock halfway", call.ticket > 0, false);
                call.ticket = ++tickets;
            }
        };
        Runnable give = () -> {
            Call call = calls.get(Thread.currentThread());
            if (call != null) {
                call.locksHeld--;
            }
            lock.unlock();
        };
        return Spy.on(Lock.class, lock, Map.of("lock", Spy.running(take), "unlock", Spy.running(give)));
    }

    private Arena openArena() {
        beforeSetUp(generator.oneIn(4), generator.pick(Reason.OUT_OF_RESOURCES, Reason.INVALID));
        Arena arena = realHost.openArena();
        arenas++;
        return Spy.on(Arena.class, arena, Map.of("close", Spy.running(() -> {
            regions.keySet().removeIf(Machine::isClosed);
            expect("memory is freed while it is registered", regions.containsValue(arena.scope()), false);
            arena.close();
            arenas--;
        })));
    }

    private ProtectionDomain spyOn(ProtectionDomain domain, int hca) {
        // One HCA alone has the limit, and it is not always the first.
        long regionBytes = hca == setup.hcas() / 2 ? setup.regionBytes() : Long.MAX_VALUE;
        DeviceLimits limits = new DeviceLimits(1, 1, 1, 1, 1, Integer.MAX_VALUE, regionBytes, 1, 1, 1, 1);
        return Spy.on(
                ProtectionDomain.class,
                domain,
                Map.of(
                        "device", _ -> Spy.on(Device.class, domain.device(), Map.of("limits", _ -> limits)),
                        "register",
                                arguments -> register(domain, (MemorySegment) arguments[0], (Set<?>) arguments[1])));
    }

    private MemoryRegion register(ProtectionDomain domain, MemorySegment memory, Set<?> rights) {
        beforeSetUp(true, generator.pick(Reason.PIN_LIMIT, Reason.OUT_OF_RESOURCES, Reason.BAD_MEMORY, Reason.INVALID));
        try {
            MemoryRegion region = domain.register(
                    memory, Access.setOf(rights.stream().map(Access.class::cast).toList()));
            regions.put(region, memory.scope());
            return region;
        } catch (RuntimeException refusal) {
            current().refusals.add(Call.outcomeOf(refusal));
            throw refusal;
        }
    }

    private void beforeSetUp(boolean mayRefuse, Reason reason) {
        Call call = current();
        expect(call.what + " sets up without its lock", call.mustLock && call.locksHeld == 0, false);
        if (call.onAnotherThread) {
            // Lets the other threads in, if nothing keeps them out.
            realHost.sleep(PAUSE);
        }
        if (embargo == null && !(mayRefuse && refuses())) {
            return;
        }
        if (embargo == null && generator.oneIn(8)) {
            call.refusals.add(Call.Mishap.class);
            throw new Call.Mishap();
        }
        VerbsException refusal = new VerbsException(embargo == null ? reason : embargo, "refused on purpose");
        call.refusals.add(refusal.reason());
        throw refusal;
    }

    private boolean refuses() {
        return setup.refusalRarity() > 0 && generator.oneIn(setup.refusalRarity());
    }

    private MemorySegment allocate(Arena arena, long bytes) throws IOException {
        expect("an allocation is of whole pages", bytes > 0 && bytes % PinBudget.PAGE_BYTES == 0, true);
        MemorySegment memory = arena.allocate(bytes + PinBudget.PAGE_BYTES, PinBudget.PAGE_BYTES)
                .fill((byte) 0x55);
        if (!refuses()) {
            return generator.oneIn(2) ? memory : memory.asSlice(0, bytes);
        }
        if (generator.oneIn(2)) {
            current().refusals.add(IllegalStateException.class);
            return generator.pick(
                    memory.asReadOnly(),
                    memory.asSlice(0, bytes - 1),
                    memory.asSlice(64, bytes),
                    MemorySegment.ofArray(new byte[(int) Math.min(bytes, 1 << 16)]));
        }
        current().refusals.add(Reason.OUT_OF_RESOURCES);
        if (generator.oneIn(2)) {
            throw new IOException("no such memory");
        }
        throw new OutOfMemoryError("no such memory");
    }

    private static boolean isClosed(MemoryRegion region) {
        try {
            return region.length() < 0;
        } catch (IllegalStateException closed) {
            return true;
        }
    }

    @Override
    public void close() {
        own.close();
    }
}
