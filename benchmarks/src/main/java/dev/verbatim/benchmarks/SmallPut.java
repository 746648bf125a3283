package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A blocking put of 64 bytes between two simulated ranks, to a place that moves through a window of 4 MiB. */
public class SmallPut {
    private static final int BYTES = 64;
    private static final int WINDOW_BYTES = 4 << 20;
    // Each put lands in another firehose than the last.
    private static final int STRIDE = (1 << 20) + (1 << 18);

    /** Into a window that is pinned on demand, all of which has been. */
    @State(Scope.Thread)
    public static class OnDemand {
        final Putter putter = new Putter(Pinning.ON_DEMAND);
        private final long misses = putter.world.statistic(Statistic.MISSES);

        @TearDown
        public void requireOnlyHits() {
            if (putter.world.statistic(Statistic.MISSES) != misses) {
                throw new IllegalStateException("a put that was measured missed its firehose");
            }
        }
    }

    /** Into a window that is pinned whole. */
    @State(Scope.Thread)
    public static class Whole {
        final Putter putter = new Putter(Pinning.WHOLE);
    }

    @Benchmark
    public void firehose(OnDemand state) {
        state.putter.put();
    }

    @Benchmark
    public void pinned(Whole state) {
        state.putter.put();
    }

    /** Rank 0, whose thread has ended after the set-up, so that the benchmark's thread puts and steps. */
    static final class Putter {
        private record Rank(OneSided world, Window window) {}

        private final MemorySegment source = Arena.ofAuto().allocate(BYTES);
        private final OneSided world;
        private final Window window;
        private long offset;

        Putter(Pinning pinning) {
            Simulation simulation =
                    SteppedEcho.calm().profile(DeviceProfile.infiniBand()).build();
            LocalJob job = LocalJob.ofSize(2);
            Task<Rank> origin = simulation.spawn("origin", host -> join(job, host, 0, pinning));
            var _ = simulation.spawn("target", host -> join(job, host, 1, pinning));
            simulation.run();
            world = origin.get().world();
            window = origin.get().window();
        }

        private static Rank join(LocalJob job, Host host, int rank, Pinning pinning) {
            OneSided world = OneSided.open(job.join(host, rank), OneSidedConfig.defaults());
            Window window = world.allocate(WINDOW_BYTES, pinning);
            if (rank == 0) {
                window.put(1, 0, MemorySegment.ofArray(new byte[WINDOW_BYTES]));
            }
            world.barrier();
            return new Rank(world, window);
        }

        void put() {
            offset = (offset + STRIDE) & (WINDOW_BYTES - 1);
            window.put(1, offset, source);
        }
    }
}
