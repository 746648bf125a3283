package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.Ranks.PAGE;
import static dev.verbatim.model.onesided.Ranks.SMALL;
import static dev.verbatim.model.onesided.Ranks.pattern;
import static dev.verbatim.model.onesided.SimulatedRanks.nextLine;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.verbs.Hazard;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each program runs twice: with its mistake, which must be reported with its line, and without. */
class HazardTest {
    enum Path {
        INLINE(1, 8, false, Pinning.WHOLE),
        BOUNCED_ARRAY(1, 10 * PAGE, false, Pinning.WHOLE),
        BOUNCED_NATIVE(1, 200, true, Pinning.WHOLE),
        REGISTERED_ON_THE_FLY(1, 10 * PAGE, true, Pinning.WHOLE),
        PINNED(1, 200, true, Pinning.WHOLE),
        IN_A_MOVE(1, 200, false, Pinning.ON_DEMAND),
        BEHIND_A_MOVE(1, 10 * PAGE, true, Pinning.ON_DEMAND),
        OWN_RANK(0, 200, false, Pinning.WHOLE);

        final int rank;
        final int bytes;
        final boolean isNative;
        final Pinning pinning;

        Path(int rank, int bytes, boolean isNative, Pinning pinning) {
            this.rank = rank;
            this.bytes = bytes;
            this.isNative = isNative;
            this.pinning = pinning;
        }
    }

    private record Origin(OneSided world, Window window, MemorySegment local) {}

    private boolean wrong;
    private String line = "no line";

    @ParameterizedTest
    @EnumSource
    void theSourceOfAPutIsLentUntilACallCoversIt(Path path) {
        assertTwins(Hazard.SOURCE_CHANGED, along(path, origin -> {
            line = nextLine();
            long handle = origin.window.startPut(path.rank, 0, origin.local);
            doWronglyBefore(
                    () -> origin.local.set(JAVA_BYTE, path.bytes - 1, (byte) 1), () -> origin.world.await(handle));
        }));
    }

    @ParameterizedTest
    @EnumSource
    void theDestinationOfAGetIsLentUntilACallCoversIt(Path path) {
        assertTwins(Hazard.DESTINATION_CHANGED, along(path, origin -> {
            line = nextLine();
            origin.window.startGet(path.rank, 0, origin.local);
            doWronglyBefore(() -> origin.local.fill((byte) 1), () -> origin.world.fence(path.rank));
        }));
    }

    @ParameterizedTest
    @EnumSource
    void aGetThatHasEndedUnnoticedStillHasItsDestination(Path path) {
        assertTwins(Hazard.DESTINATION_CHANGED, along(path, origin -> {
            line = nextLine();
            origin.window.startGet(path.rank, 0, origin.local);
            origin.world.progressUntil(() -> false, Duration.ofMillis(10));
            doWronglyBefore(() -> origin.local.set(JAVA_BYTE, path.bytes - 1, (byte) 1), origin.world::awaitAll);
        }));
    }

    @ParameterizedTest
    @EnumSource
    void twoGetsMustNotShareADestination(Path path) {
        assertTwins(Hazard.OVERLAPPING_DESTINATIONS, along(path, origin -> {
            line = nextLine();
            origin.window.startGet(path.rank, 0, origin.local);
            doWronglyBefore(() -> origin.window.startGet(path.rank, 8, origin.local, 4, 4), origin.world::awaitAll);
        }));
    }

    @ParameterizedTest
    @EnumSource
    void aDestinationReadsAsPoisonUntilACallCoversIt(Path path) {
        run(along(path, origin -> {
            long handle = origin.window.startGet(path.rank, 0, origin.local);
            assertThat(origin.local.get(JAVA_BYTE, 0)).isNotZero();
            origin.world.progressUntil(() -> false, Duration.ofMillis(10));
            assertThat(origin.local.get(JAVA_BYTE, 0)).isNotZero();
            assertThat(origin.world.test(handle)).isTrue();
            assertThat(origin.local.toArray(JAVA_BYTE)).containsOnly(0);
        }));
    }

    @Test
    void theResultOfAnAtomicIsLentToo() {
        assertTwins(Hazard.DESTINATION_CHANGED, along(Path.INLINE, origin -> {
            line = nextLine();
            origin.window.startFetchAdd(1, 0, 1, origin.local);
            doWronglyBefore(() -> origin.local.fill((byte) 1), origin.world::awaitAll);
        }));
    }

    @Test
    void atomicsMayShareAResultButNotWithAGet() {
        assertTwins(Hazard.OVERLAPPING_DESTINATIONS, along(Path.INLINE, origin -> {
            long first = origin.window.startFetchAdd(1, 0, 1, origin.local);
            origin.window.startFetchAdd(0, 0, 1, origin.local);
            origin.world.await(first);
            origin.window.startFetchAdd(1, 0, 1, origin.local);
            line = nextLine();
            doWronglyBefore(() -> origin.window.startGet(1, 8, origin.local), origin.world::awaitAll);
        }));
    }

    @Test
    void aFenceGivesBackOnlyTheMemoryOfItsRank() {
        assertTwins(Hazard.SOURCE_CHANGED, along(Path.INLINE, origin -> {
            line = nextLine();
            origin.window.startPut(1, 0, origin.local);
            origin.world.fence(wrong ? 0 : 1);
            origin.local.fill((byte) 1);
        }));
    }

    @Test
    void aCountOfNoPendingOperationsGivesMemoryBack() {
        run(along(Path.BOUNCED_NATIVE, origin -> {
            origin.window.startGet(1, 0, origin.local);
            origin.world.progressUntil(() -> origin.world.statistic(Statistic.PENDING_OPERATIONS) == 0, Ranks.PATIENCE);
            assertThat(origin.local.toArray(JAVA_BYTE)).containsOnly(0);
        }));
    }

    @Test
    void memoryMustOutliveAPutThatHasCopiedItAlready() {
        assertTwins(Hazard.MEMORY_RELEASED, along(Path.INLINE, origin -> {
            Arena arena = origin.world.host().openArena();
            line = nextLine();
            origin.window.startPut(1, 0, arena.allocate(8));
            doWronglyBefore(arena::close, origin.world::awaitAll);
        }));
    }

    @Test
    void aFreedBlockMustNotBeAccessed() {
        assertTwins(Hazard.USED_AFTER_RELEASE, (world, _) -> {
            SymmetricHeap heap = world.createHeap(PAGE, Sharing.OFF);
            long block = heap.allocate(64);
            heap.free(block);
            heap.get(0, 0, pattern(PAGE, 0));
            long target = wrong ? block : heap.allocate(16);
            line = nextLine();
            heap.fetchAdd(1, target + 8, 1);
        });
    }

    @Test
    void aFreedBlockMustNotBeStoredTo() {
        assertTwins(Hazard.USED_AFTER_RELEASE, (world, _) -> {
            SymmetricHeap heap = world.createHeap(PAGE, Sharing.OFF);
            long block = heap.allocate(64);
            long kept = heap.allocate(64);
            line = nextLine();
            heap.free(block);
            heap.local().set(JAVA_LONG, (wrong ? block : kept) + 56, 1);
        });
    }

    @Test
    void twoThreadsMustNotBeInsideCallsAtOnce() {
        assertTwins(Hazard.OVERLAPPING_CALLS, along(Path.INLINE, origin -> {
            var other = origin.world.host().spawn("other", () -> origin.window.fetchAdd(1, 0, 1));
            line = nextLine();
            Runnable wait = () -> origin.world.progressUntil(() -> false, Duration.ofMillis(1));
            doWronglyBefore(wait, () -> other.join(Ranks.PATIENCE));
        }));
    }

    private void doWronglyBefore(Runnable use, Runnable cover) {
        (wrong ? use : cover).run();
        (wrong ? cover : use).run();
    }

    private static BiConsumer<OneSided, Arena> along(Path path, Consumer<Origin> program) {
        return (world, arena) -> {
            Window window = world.allocate(16 * PAGE, path.pinning);
            MemorySegment local =
                    path.isNative ? arena.allocate(path.bytes) : MemorySegment.ofArray(new byte[path.bytes]);
            if (path == Path.PINNED) {
                world.pin(local);
            }
            if (world.rank() == 0) {
                program.accept(new Origin(world, window, local));
            }
        };
    }

    private void assertTwins(Hazard hazard, BiConsumer<OneSided, Arena> program) {
        run(program);
        wrong = true;
        SimulationException report = assertThrows(SimulationException.class, () -> run(program));
        assertThat(report.getMessage().lines().findFirst().orElseThrow())
                .startsWith(hazard.name())
                .contains(line);
    }

    private static void run(BiConsumer<OneSided, Arena> program) {
        try (Simulation sim = Simulation.create(1)) {
            SimulatedRanks.run(sim, 2, SMALL, program);
        }
    }
}
