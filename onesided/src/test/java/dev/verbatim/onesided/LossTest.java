package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.PAGE;
import static dev.verbatim.onesided.Cluster.assertFails;
import static dev.verbatim.onesided.Cluster.bytes;
import static dev.verbatim.verbs.VerbsException.Reason.DISCONNECTED;
import static dev.verbatim.verbs.VerbsException.Reason.INTERRUPTED;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;
import static dev.verbatim.verbs.VerbsException.Reason.NOT_SUPPORTED;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LossTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final OneSidedConfig CONFIG = DEFAULTS.timeout(TIMEOUT);

    @AutoClose
    private final Cluster cluster = new Cluster();

    /** Rank 1 takes the lock at offset 0 of rank 0, and then stops making progress. */
    private void againstAStalledRank(Pinning pinning, BiConsumer<OneSided, Window> program) {
        cluster.runJobs(2, job -> {
            OneSided world = OneSided.open(job, CONFIG);
            Window window = world.allocate(1 << 20, pinning);
            if (world.rank() == 1) {
                window.lock(0, 0);
            }
            world.barrier();
            if (world.rank() == 1) {
                world.host().sleep(TIMEOUT.multipliedBy(3));
            } else {
                world.host().sleep(Duration.ofMillis(1));
                program.accept(world, window);
                assertThat(world.host().nanoTime())
                        .isLessThan(TIMEOUT.plusSeconds(1).toNanos());
                world.audit();
            }
            world.abort();
        });
        assertThat(cluster.usage(0).openObjects()).isZero();
    }

    @ParameterizedTest
    @EnumSource(Pinning.class)
    void everyOperationOnACrashedMachineFailsOnce(Pinning pinning) {
        againstAStalledRank(pinning, (world, window) -> {
            cluster.sim.crash("node1");
            long first = window.startPut(1, 0, bytes(200_000, 1));
            window.startGet(1, 0, bytes(8, 0));
            window.startFetchAdd(1, 0, 1, bytes(8, 0));
            assertFails(() -> world.await(first), DISCONNECTED, "a put of 200000 bytes", "rank 1 is gone");
            assertThatThrownBy(() -> world.fence(1))
                    .hasMessageContaining("a get of 8 bytes")
                    .satisfies(thrown -> assertThat(thrown.getSuppressed()).hasSize(1));
            world.awaitAll();
            assertThat(world.statistic(Statistic.FIREHOSES_GRANTED)).isZero();
        });
    }

    @Test
    void aLockWhoseHolderCrashedSaysSoAndCanBeTakenOver() {
        againstAStalledRank(Pinning.WHOLE, (_, window) -> {
            cluster.sim.crash("node1");
            assertFails(() -> window.lock(0, 0), DISCONNECTED, "cannot release it", "rank 1 is gone");
            assertThat(window.compareSwap(0, 0, 2, 0)).isEqualTo(2);
            assertThat(window.tryLock(0, 0)).isTrue();
        });
    }

    @Test
    void aBarrierNoticesAMachineThatCrashesWhileItWaits() {
        againstAStalledRank(Pinning.WHOLE, (world, _) -> {
            cluster.sim.after(Duration.ofSeconds(1), () -> cluster.sim.crash("node1"));
            assertFails(world::barrier, DISCONNECTED, "rank 1 is gone");
        });
    }

    @Test
    void aMissOnARankThatMakesNoProgressTimesOutAndCutsItOff() {
        againstAStalledRank(Pinning.ON_DEMAND, (_, window) -> {
            assertFails(() -> window.put(1, 0, bytes(8, 1)), TIMED_OUT, "must make progress");
            assertFails(() -> window.put(1, 0, bytes(8, 1)), TIMED_OUT, "cannot start", "rank 1 is cut off");
        });
    }

    @Test
    void aWhollyPinnedWindowNeedsNoProgressOfItsOwnerForAnyLengthOfTime() {
        againstAStalledRank(Pinning.WHOLE, (world, window) -> {
            assertThat(world.progressUntil(() -> false, TIMEOUT)).isFalse();
            window.fetchAdd(1, 8, 5);
            assertThat(window.fetchAdd(1, 8, 0)).isEqualTo(5);
        });
    }

    @Test
    void aCollectiveCallThatTimesOutLeavesTheRankOutOfStep() {
        againstAStalledRank(Pinning.WHOLE, (world, window) -> {
            assertFails(world::barrier, TIMED_OUT, "rank 1 did not call barrier()");
            assertThatThrownBy(world::barrier)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("out of step");
            window.put(1, 0, bytes(8, 1));
        });
    }

    @Test
    void anInterruptedWaitGivesTheMemoryBack() {
        againstAStalledRank(Pinning.ON_DEMAND, (world, window) -> {
            Thread.currentThread().interrupt();
            assertFails(() -> window.get(1, 0, bytes(8, 1)), INTERRUPTED, "rank 1 is cut off");
            assertThat(Thread.interrupted()).isTrue();
            assertThat(world.statistic(Statistic.PENDING_OPERATIONS)).isZero();
        });
    }

    @Test
    void localMemoryThatIsFreedTooSoonFailsItsOperationAlone() {
        againstAStalledRank(Pinning.WHOLE, (world, window) -> {
            MemorySegment freed;
            long handle;
            try (Arena arena = Arena.ofConfined()) {
                freed = arena.allocate(100);
                handle = window.startGet(1, 0, freed);
            }
            assertThatThrownBy(() -> world.await(handle)).hasMessageContaining("a get of 100 bytes");
            assertThatThrownBy(() -> window.put(1, 0, freed)).hasMessageContaining("has been freed");
            window.put(1, 0, bytes(100, 1));
        });
    }

    @Test
    void windowMemoryThatIsFreedTooSoonFailsTheMove() {
        cluster.run(2, CONFIG, (world, _) -> {
            Window window;
            try (Arena arena = Arena.ofShared()) {
                window = world.expose(arena.allocate(PAGE, 8), Pinning.ON_DEMAND);
            }
            world.barrier();
            assertFails(
                    () -> window.put(1 - world.rank(), 0, bytes(8, 1)), VerbsException.Reason.BAD_MEMORY, "unusable");
        });
    }

    @Test
    void devicesWithoutAtomicsStillPutAndGet() {
        cluster.profile(DeviceProfile.strict().capabilities(Set.of()).maxInlineBytes(0));
        cluster.run(2, CONFIG, (world, _) -> {
            Window window = world.allocate(PAGE, Pinning.WHOLE);
            window.put(1 - world.rank(), 0, bytes(8, 1));
            assertFails(() -> window.lock(0, 0), NOT_SUPPORTED, "devices with atomics");
        });
    }

    @Test
    void ranksWithDifferentRailsDoNotOpen() {
        cluster.runJobs(
                2,
                job -> assertFails(
                        () -> OneSided.open(job, CONFIG.rails(1 + job.rank())),
                        INVALID,
                        "do not match",
                        "1 rails",
                        "2 rails"));
        cluster.sim.checkForLeaks();
    }

    @ParameterizedTest
    @CsvSource({"7, not of version 1", "257, cut short", "258, cut short", "259, cut short"})
    void aPeerThatSendsRubbishIsCutOff(int tag, String cause) {
        cluster.runJobs(2, job -> {
            if (job.rank() == 0) {
                assertFails(() -> OneSided.open(job, CONFIG), INVALID, "rank 1 broke the protocol", cause);
                return;
            }
            try (Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), TIMEOUT)) {
                mesh.channel(0).send(tag, new byte[1]);
                assertThat(mesh.endpoint().progressUntil(() -> !mesh.channel(0).isOpen(), TIMEOUT))
                        .isTrue();
            }
        });
    }
}
