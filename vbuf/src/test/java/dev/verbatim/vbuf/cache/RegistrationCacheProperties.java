package dev.verbatim.vbuf.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.vbuf.MockMachine;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.state.Action;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.Transformer;

class RegistrationCacheProperties {
    private static final int SEGMENTS = 2;
    private static final int UNITS = 8;
    private static final int UNIT_BYTES = 16;
    private static final long CHARGE = PinnedMemory.chargeToRegister(UNIT_BYTES, 1);

    record Request(int segment, int from, int to, boolean write) {}

    @Property(tries = 100)
    void hitsExactlyWhenAnOpenRegistrationWouldServeAndKeepsItsLimits(@ForAll("chains") ActionChain<Run> chain) {
        chain.withInvariant(Run::check).run().close();
    }

    @Provide
    Arbitrary<ActionChain<Run>> chains() {
        Arbitrary<Integer> unit = Arbitraries.integers().between(0, UNITS - 1);
        Arbitrary<Request> requests = Combinators.combine(
                        Arbitraries.integers().between(0, SEGMENTS - 1), unit, unit, Arbitraries.of(false, true))
                .as((segment, one, other, write) ->
                        new Request(segment, Math.min(one, other), Math.max(one, other) + 1, write));
        return Arbitraries.longs()
                .flatMap(seed -> ActionChain.startWith(() -> new Run(new SplittableRandom(seed)))
                        .withAction(8, action("acquire", requests, Run::acquire))
                        .withAction(8, action("release", unit, Run::release))
                        .withAction(1, action("invalidate", requests, Run::invalidate))
                        .withAction(1, action("reallocate", unit, Run::reallocate))
                        .withMaxTransformations(60));
    }

    private static <T> Action.Independent<Run> action(String name, Arbitrary<T> values, BiConsumer<Run, T> step) {
        return () -> values.map(value -> Transformer.mutate(name + " " + value, run -> step.accept(run, value)));
    }

    /** A cache beside its model: a linear search of the regions that the device has open. */
    static final class Run {
        private final MockMachine machine;
        private final PinBudget budget;
        private final RegistrationCache cache;
        private final int maxIdle;
        private final Arena[] arenas = new Arena[SEGMENTS];
        private final MemorySegment[] segments = new MemorySegment[SEGMENTS];
        private final List<Registration> held = new ArrayList<>();

        /** Regions that no request may be given again, although their holders may keep them open. */
        private final Set<MemoryRegion> retired = new HashSet<>();

        Run(RandomGenerator random) {
            machine = new MockMachine(1, random.nextBoolean());
            budget = PinBudget.of(random.nextInt(1, 8) * CHARGE);
            int idleRegions = random.nextInt(6);
            int idleCharges = random.nextInt(6);
            maxIdle = Math.min(idleRegions, idleCharges);
            cache = RegistrationCache.builder(machine.host, machine.domains)
                    .budget(budget)
                    .maxIdleRegions(idleRegions)
                    .maxIdleBytes(idleCharges * CHARGE)
                    .build();
            IntStream.range(0, SEGMENTS).forEach(this::allocate);
        }

        void acquire(Request request) {
            MemorySegment range = rangeOf(request);
            Set<Access> rights = request.write ? Access.setOf(Access.LOCAL_WRITE) : Access.setOf();
            List<MemoryRegion> serving = machine.openRegions.stream()
                    .filter(region -> !retired.contains(region)
                            && contains(region.segment(), range)
                            && region.rights().containsAll(rights))
                    .toList();
            boolean room = (regionsInUse().size() + 1) * CHARGE <= budget.limitBytes();
            Registration registration = cache.acquire(range, rights);
            if (serving.isEmpty() && !room) {
                assertThat(registration).isNull();
                return;
            }
            MemoryRegion region = registration.region(0);
            if (serving.isEmpty()) {
                assertThat(region.segment()).isEqualTo(range);
                assertThat(region.length()).isEqualTo(range.byteSize());
                retire(old -> !old.equals(region) && old.rights().equals(rights) && contains(range, old.segment()));
            } else {
                assertThat(serving).contains(region);
            }
            assertThat(region.segment().address() + registration.offsetOf(range, 0))
                    .isEqualTo(range.address());
            held.add(registration);
        }

        void release(int pick) {
            if (!held.isEmpty()) {
                held.remove(pick % held.size()).release();
            }
        }

        void invalidate(Request request) {
            MemorySegment range = rangeOf(request);
            cache.invalidate(range);
            retire(region -> region.segment().scope().equals(range.scope())
                    && region.segment().asOverlappingSlice(range).isPresent());
        }

        void reallocate(int pick) {
            arenas[pick % SEGMENTS].close();
            allocate(pick % SEGMENTS);
            cache.sweep();
            retire(region -> !region.segment().scope().isAlive());
        }

        void check() {
            Set<MemoryRegion> inUse = regionsInUse();
            List<MemoryRegion> idle = machine.openRegions.stream()
                    .filter(region -> !inUse.contains(region))
                    .toList();
            assertThat(machine.openRegions.containsAll(inUse)).isTrue();
            assertThat(idle).hasSizeLessThanOrEqualTo(maxIdle).noneMatch(retired::contains);
            assertThat(cache.counters().idleRegions()).isEqualTo(idle.size());
            assertThat(cache.counters().pinnedBytes())
                    .isEqualTo(machine.openRegions.size() * CHARGE)
                    .isEqualTo(budget.reservedBytes());
        }

        void close() {
            held.forEach(Registration::release);
            cache.close();
            machine.assertNothingOpen();
            Stream.of(arenas).forEach(Arena::close);
        }

        @SuppressWarnings("MustBeClosedChecker") // A later step closes it.
        private void allocate(int index) {
            arenas[index] = Arena.ofConfined();
            segments[index] = arenas[index].allocate((long) UNITS * UNIT_BYTES);
        }

        private void retire(Predicate<MemoryRegion> which) {
            machine.openRegions.stream().filter(which).forEach(retired::add);
        }

        private Set<MemoryRegion> regionsInUse() {
            return held.stream().map(registration -> registration.region(0)).collect(Collectors.toSet());
        }

        private MemorySegment rangeOf(Request request) {
            return segments[request.segment].asSlice(
                    (long) request.from * UNIT_BYTES, (long) (request.to - request.from) * UNIT_BYTES);
        }

        private static boolean contains(MemorySegment outer, MemorySegment inner) {
            return outer.scope().equals(inner.scope())
                    && outer.address() <= inner.address()
                    && inner.address() + inner.byteSize() <= outer.address() + outer.byteSize();
        }
    }
}
