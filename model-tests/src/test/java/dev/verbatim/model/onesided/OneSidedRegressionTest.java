package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.Ranks.PAGE;
import static dev.verbatim.model.onesided.Ranks.SMALL;
import static dev.verbatim.model.onesided.Ranks.assertFails;
import static dev.verbatim.model.onesided.Ranks.pattern;
import static dev.verbatim.verbs.VerbsException.Reason.BAD_MEMORY;
import static dev.verbatim.verbs.VerbsException.Reason.DISCONNECTED;
import static dev.verbatim.verbs.VerbsException.Reason.INTERRUPTED;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The bugs that the fuzzer has found in one-sided memory, each cut down by hand. */
class OneSidedRegressionTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @AutoClose
    private final Simulation sim = Simulation.create(1);

    @Test
    void anUnlockReleasesEvenIfFailuresFillEveryPlace() {
        SimulatedRanks.run(sim, 2, SMALL.maxPending(1), (world, _) -> {
            Window locks = world.allocate(PAGE, Pinning.WHOLE);
            Window broken = exposeFreedMemory(world);
            locks.lock(world.rank(), 0);
            broken.startPut(1 - world.rank(), 0, pattern(8, 0));
            assertFails(() -> locks.unlock(world.rank(), 0), BAD_MEMORY, "a put of 8 bytes");
            assertThat(locks.tryLock(world.rank(), 0)).isTrue();
        });
    }

    @Test
    void aCollectiveCallFailsAlsoOnARankThatHasLostNobody() {
        SimulatedRanks.runJobs(sim, 3, job -> {
            OneSided world = OneSided.open(job, SMALL.timeout(SECOND.multipliedBy(job.rank() == 0 ? 1 : 10)));
            Window window = world.allocate(PAGE, Pinning.ON_DEMAND);
            if (world.rank() == 0) {
                world.host().sleep(Duration.ofMillis(1));
                assertFails(() -> window.put(1, 0, pattern(8, 0)), TIMED_OUT, "cut off");
            }
            world.host().sleep(SECOND.multipliedBy(world.rank() == 0 ? 1 : 2));
            assertFails(
                    () -> world.allocate(PAGE, Pinning.WHOLE), world.rank() == 1 ? DISCONNECTED : TIMED_OUT, " failed");
            world.host().sleep(SECOND);
            world.abort();
        });
    }

    @Test
    void aBarrierThatTimesOutKeepsTheFailuresThatItHasTaken() {
        SimulatedRanks.runJobs(sim, 2, job -> {
            OneSided world = OneSided.open(job, SMALL.timeout(SECOND));
            Window broken = exposeFreedMemory(world);
            if (world.rank() == 0) {
                broken.startPut(1, 0, pattern(8, 0));
                VerbsException late = assertThrows(VerbsException.class, world::barrier);
                assertThat(late.reason()).isEqualTo(TIMED_OUT);
                assertThat(late.getSuppressed()).singleElement().asString().contains("a put of 8 bytes");
            } else {
                world.progressUntil(() -> false, SECOND.multipliedBy(2));
            }
            world.abort();
        });
    }

    @Test
    void aPauseThatIsInterruptedCountsAsTimeWaited() {
        SimulatedRanks.runJobs(sim, 2, job -> {
            OneSided world = OneSided.open(job, SMALL);
            Window window = world.allocate(PAGE, Pinning.ON_DEMAND);
            world.host().sleep(Duration.ofMillis(world.rank() == 0 ? 1 : 1000));
            if (world.rank() == 0) {
                Task<Long> waiter = world.host().spawn("waiter", () -> {
                    assertFails(() -> window.put(1, 0, pattern(8, 0)), INTERRUPTED, "cut off");
                    return world.statistic(Statistic.WAITED_NANOS);
                });
                world.host().sleep(Duration.ofMillis(100));
                waiter.interrupt();
                assertThat(waiter.join(SECOND)).isBetween(99_000_000L, 101_000_000L);
            }
            world.abort();
        });
    }

    @Test
    void aRankThatCrashesWithEveryCreditUsedUpIsFoundGone() {
        SimulatedRanks.runJobs(sim, 2, job -> {
            OneSided world = OneSided.open(job, SMALL);
            Window window = world.allocate(32 * PAGE, Pinning.ON_DEMAND);
            if (world.rank() == 1) {
                world.progressUntil(() -> false, Duration.ofMillis(1));
                world.host().sleep(SECOND.multipliedBy(10));
            } else {
                world.host().sleep(SECOND);
                sim.after(SECOND.multipliedBy(5), () -> sim.crash("node1"));
                assertFails(() -> window.get(1, 0, pattern(32 * PAGE, 0)), DISCONNECTED, "rank 1 is gone");
                assertThat(world.host().nanoTime())
                        .isLessThan(SECOND.multipliedBy(11).toNanos());
            }
            world.abort();
        });
    }

    private static Window exposeFreedMemory(OneSided world) {
        Window window;
        try (Arena arena = Arena.ofConfined()) {
            window = world.expose(arena.allocate(PAGE, 8), Pinning.ON_DEMAND);
        }
        world.barrier();
        return window;
    }
}
