package dev.verbatim.onesided;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbatim.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SteadyStateTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int ROUNDS = 300;

    @ParameterizedTest
    @EnumSource(Pinning.class)
    void putsGetsAndAtomicsAllocateNothing(Pinning pinning) {
        try (Cluster cluster = new Cluster(Simulation.builder().hazardChecks(false))) {
            OneSided[] worlds = new OneSided[2];
            Window[] windows = new Window[2];
            cluster.runJobs(2, job -> {
                OneSided world = OneSided.open(job, Cluster.DEFAULTS.rails(2).bounceBytes(16 << 10));
                worlds[job.rank()] = world;
                windows[job.rank()] = world.allocate(1 << 20, pinning);
                windows[job.rank()].put(1, 0, Cluster.bytes(1 << 18, 0));
                world.barrier();
            });
            // The ranks' threads have ended, so this one does all the work, the simulator's included.
            MemorySegment heap = Cluster.bytes(6000, 1);
            MemorySegment cached = worlds[0].host().openArena().allocate(6000);
            MemorySegment pinned = worlds[0].host().openArena().allocate(6000);
            worlds[0].pin(pinned);
            long least = Long.MAX_VALUE;
            // The first attempts warm up, and the compiler may make the thread allocate in any one.
            for (int attempt = 0; attempt < 20 && least > 0; attempt++) {
                long before = THREADS.getCurrentThreadAllocatedBytes();
                for (int round = 0; round < ROUNDS; round++) {
                    windows[0].put(1, 0, heap, 0, 64);
                    windows[0].startPut(1, 130_000, heap);
                    windows[0].startPut(1, 0, cached);
                    worlds[0].fence(1);
                    windows[0].get(1, 130_000, heap);
                    windows[0].get(1, 0, cached);
                    windows[0].put(1, 0, pinned);
                    worlds[0].await(windows[0].startGet(1, 0, pinned));
                    windows[0].fetchAdd(1, 8, 1);
                    windows[0].compareSwap(1, 8, 0, 1);
                }
                least = THREADS.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(least).as("bytes in %d rounds", ROUNDS).isZero();
        }
    }
}
