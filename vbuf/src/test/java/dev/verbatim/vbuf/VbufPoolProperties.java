package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.state.Action;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.Transformer;

class VbufPoolProperties {
    @Property(tries = 100)
    void behavesAsAStackThatGrowsToItsCap(@ForAll("chains") ActionChain<Run> chain) {
        chain.withInvariant(Run::check).run().close();
    }

    @Provide
    Arbitrary<ActionChain<Run>> chains() {
        return Arbitraries.longs()
                .flatMap(seed -> ActionChain.startWith(() -> new Run(new SplittableRandom(seed)))
                        .withAction(5, action("acquire", (run, _) -> run.acquire()))
                        .withAction(3, action("release", Run::release))
                        .withAction(1, action("release twice", Run::releaseTwice))
                        .withAction(1, action("release elsewhere", Run::releaseElsewhere))
                        .withMaxTransformations(60));
    }

    private static Action.Independent<Run> action(String name, BiConsumer<Run, Integer> step) {
        return () -> Arbitraries.integers()
                .between(0, 99)
                .map(pick -> Transformer.mutate(name + " " + pick, run -> step.accept(run, pick)));
    }

    /** A pool beside its model: a stack of slot numbers. */
    static final class Run {
        private final MockMachine machine;
        private final VbufPool pool;
        private final VbufPool other;
        private final int growth;
        private final int cap;
        private final Deque<Integer> free = new ArrayDeque<>();
        private final List<Vbuf> held = new ArrayList<>();
        private final List<Long> staleIds = new ArrayList<>();
        private int allocated;
        private int regions;
        private long gets;
        private long exhaustions;

        Run(RandomGenerator random) {
            machine = new MockMachine(1, random.nextBoolean());
            cap = random.nextInt(1, 12);
            growth = random.nextInt(1, 6);
            int initial = random.nextInt(cap + 1);
            VbufPoolBuilder builder =
                    machine.pool().vbufBytes(random.nextInt(1, 200)).threadSafe(random.nextBoolean());
            other = builder.initialVbufs(0).build();
            pool = builder.initialVbufs(initial)
                    .growthVbufs(growth)
                    .maxVbufs(cap)
                    .build();
            grow(initial);
        }

        void acquire() {
            if (free.isEmpty()) {
                grow(Math.min(growth, cap - allocated));
            }
            Vbuf vbuf = pool.acquire(Role.SEND);
            if (free.isEmpty()) {
                assertThat(vbuf).isNull();
                exhaustions++;
                return;
            }
            assertThat(vbuf.index()).isEqualTo(free.pop());
            assertThat(held)
                    .allMatch(earlier ->
                            earlier.segment().asOverlappingSlice(vbuf.segment()).isEmpty());
            held.add(vbuf);
            gets++;
        }

        Vbuf release(int pick) {
            if (held.isEmpty()) {
                return null;
            }
            Vbuf vbuf = held.remove(pick % held.size());
            staleIds.add(vbuf.id());
            free.push(vbuf.index());
            vbuf.release();
            return vbuf;
        }

        void releaseTwice(int pick) {
            Vbuf vbuf = release(pick);
            if (vbuf != null) {
                assertThatThrownBy(vbuf::release).hasMessageContaining("released twice");
            }
        }

        void releaseElsewhere(int pick) {
            if (!held.isEmpty()) {
                assertThatThrownBy(() -> other.release(held.get(pick % held.size())))
                        .isInstanceOf(IllegalArgumentException.class);
            }
        }

        void check() {
            assertThat(pool.counters())
                    .isEqualTo(new PoolCounters(allocated, free.size(), gets, staleIds.size(), regions, exhaustions));
            assertThat(pool.counters().inUse()).isEqualTo(held.size());
            assertThat(held).allMatch(vbuf -> vbuf.equals(pool.find(vbuf.id())));
            assertThat(staleIds).allMatch(id -> pool.find(id) == null);
        }

        void close() {
            held.forEach(Vbuf::release);
            pool.close();
            other.close();
            machine.assertNothingOpen();
        }

        private void grow(int count) {
            IntStream.range(allocated, allocated + count).forEach(free::addLast);
            allocated += count;
            regions += Integer.signum(count);
        }
    }
}
