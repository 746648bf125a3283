package dev.verbatim.onesided.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapSpaceTest {
    private static final int BYTES = 20_000;

    /** Ranks of different releases must agree on every offset. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aBlockGoesToTheLowestOffsetAtWhichItFits(long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        HeapSpace space = new HeapSpace(BYTES);
        BitSet used = new BitSet();
        List<Integer> blocks = new ArrayList<>();
        for (int step = 0; step < 1000; step++) {
            int bytes = 1 + random.nextInt(1 << random.nextInt(12));
            int alignment = 1 << random.nextInt(13);
            OptionalInt lowest = IntStream.iterate(0, start -> start + bytes <= BYTES, start -> start + alignment)
                    .filter(start -> used.nextSetBit(start) < 0 || used.nextSetBit(start) >= start + bytes)
                    .findFirst();
            if (lowest.isEmpty()) {
                assertThatThrownBy(() -> space.find(bytes, alignment)).hasMessageContaining("no room");
            } else {
                assertThat(space.find(bytes, alignment)).isEqualTo(lowest.getAsInt());
                space.take(lowest.getAsInt(), bytes);
                used.set(lowest.getAsInt(), lowest.getAsInt() + bytes);
                blocks.add(lowest.getAsInt());
            }
            if (!blocks.isEmpty() && random.nextInt(5) < 2) {
                int start = blocks.remove(/* index */ random.nextInt(blocks.size()));
                used.clear(start, start + (int) space.free(start));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 64, 4096, 1 << 20})
    void aSearchAmongTenThousandHolesVisitsFewOfThem(long blockBytes) {
        HeapSpace space = new HeapSpace(1L << 40);
        LongStream.range(0, 20_000).forEach(block -> space.take(block * blockBytes, blockBytes));
        LongStream.range(0, 10_000).forEach(block -> space.free(2 * block * blockBytes));
        assertThat(space.find(2 * blockBytes, 1)).isEqualTo(20_000 * blockBytes);
        assertThat(space.holes.depth()).isLessThan(50);
    }
}
