package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.Ranks.PAGE;
import static dev.verbatim.model.onesided.Ranks.SMALL;
import static dev.verbatim.model.onesided.Ranks.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("neutral")
class TransferTest {
    private static final int LONGEST = 33 * PAGE + 1;
    private static final int[] SIZES = {0, 1, 64, 65, 3072, 3073, 4 * PAGE + 1, LONGEST};

    @ParameterizedTest
    @EnumSource(Pinning.class)
    void anySizeMovesFromAndToAnyMemory(Pinning pinning) {
        Ranks.run(2, SMALL.rails(2), (world, arena) -> {
            Window window = world.allocate(LONGEST + 5, pinning);
            if (world.rank() == 1) {
                return;
            }
            MemorySegment registered = arena.allocate(LONGEST);
            world.pin(registered);
            List<MemorySegment> kinds = List.of(
                    registered,
                    arena.allocate(LONGEST),
                    MemorySegment.ofArray(new byte[LONGEST]),
                    MemorySegment.ofBuffer(ByteBuffer.allocateDirect(LONGEST)));
            int salt = 0;
            for (int size : SIZES) {
                for (MemorySegment memory : kinds) {
                    MemorySegment expected = pattern(size, ++salt);
                    memory.copyFrom(expected);
                    window.put(1, 5, (salt + size) % 2 == 0 ? memory.asReadOnly() : memory, 0, size);
                    window.get(1, 5, memory.fill((byte) 0), 0, size);
                    assertThat(memory.asSlice(0, size).mismatch(expected)).isEqualTo(-1);
                }
            }
        });
    }

    @Test
    void aHitSendsNoMessageAndAWarmWorkingSetMovesNoMore() {
        Ranks.run(2, SMALL, (world, _) -> {
            Window window = world.allocate(1 << 20, Pinning.ON_DEMAND);
            Runnable sweep = () -> IntStream.range(0, 24)
                    .forEach(page -> window.put(1 - world.rank(), (page * 7L % 24) * PAGE + 100, pattern(200, page)));
            sweep.run();
            world.barrier();
            List<Statistic> still =
                    List.of(Statistic.MISSES, Statistic.MOVES, Statistic.MOVES_SERVED, Statistic.PAGES_PINNED);
            List<Long> before = still.stream().map(world::statistic).toList();
            long hits = world.statistic(Statistic.HITS);
            sweep.run();
            sweep.run();
            world.barrier();
            assertThat(before).allMatch(figure -> figure > 0);
            assertThat(still.stream().map(world::statistic)).isEqualTo(before);
            assertThat(world.statistic(Statistic.HITS) - hits).isEqualTo(48);
        });
    }

    @Test
    void aWorkingSetTenTimesTheBudgetCompletesInBothDirectionsAtOnce() {
        int budget = 16 * PAGE;
        Ranks.run(2, SMALL.firehoseBytes(budget), (world, _) -> {
            Window window = world.allocate(10L * budget, Pinning.ON_DEMAND);
            int peer = 1 - world.rank();
            MemorySegment back = MemorySegment.ofArray(new byte[10 * budget]);
            window.startPut(peer, 0, pattern(10 * budget, peer));
            window.startGet(peer, 0, back);
            world.barrier();
            assertThat(back.mismatch(pattern(10 * budget, peer))).isEqualTo(-1);
            assertThat(window.local().mismatch(pattern(10 * budget, world.rank())))
                    .isEqualTo(-1);
            long pinned = world.statistic(Statistic.PAGES_PINNED) - world.statistic(Statistic.PAGES_UNPINNED);
            assertThat(pinned * PAGE).isBetween(1L, (long) budget);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"OFF", "ON"})
    void aHeapIsSymmetricAndSharedOnlyIfAsked(Sharing sharing) {
        Ranks.run(2, SMALL, (world, _) -> {
            SymmetricHeap heap = world.createHeap(16 * PAGE, sharing);
            long counter = heap.allocate(8);
            long block = heap.allocate(1000, PAGE);
            int peer = 1 - world.rank();
            heap.put(peer, block, pattern(1000, peer));
            assertThat(heap.isSharedWith(peer)).isEqualTo(sharing == Sharing.ON);
            assertThat(world.statistic(Statistic.POSTED_BYTES)).isEqualTo(sharing == Sharing.ON ? 0 : 1000);
            heap.fetchAdd(0, counter, 21);
            world.barrier();
            assertThat(block).isEqualTo(PAGE);
            assertThat(heap.local().asSlice(block, 1000).mismatch(pattern(1000, world.rank())))
                    .isEqualTo(-1);
            assertThat(heap.compareSwap(0, counter, -1, 0)).isEqualTo(42);
            heap.free(block);
            assertThat(heap.allocate(1000, PAGE)).isEqualTo(block);
            assertThat(heap.local().asSlice(block, 1000).toArray(ValueLayout.JAVA_BYTE))
                    .containsOnly(0);
        });
    }
}
