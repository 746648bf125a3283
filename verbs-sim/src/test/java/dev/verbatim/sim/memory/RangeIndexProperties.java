package dev.verbatim.sim.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangeIndexProperties {
    @Property(tries = 100)
    void aSearchFindsExactlyTheRangesThatShareAByte(@ForAll long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        RangeIndex<Integer> index = new RangeIndex<>();
        List<RangeIndex.Range<Integer>> ranges = new ArrayList<>();
        for (int step = 0; step < 200; step++) {
            long start = random.nextInt(random.nextBoolean() ? 300 : 3);
            long length = random.nextInt(1 << random.nextInt(8));

            assertThat(index.overlapping(start, length))
                    .containsExactlyInAnyOrderElementsOf(ranges.stream()
                            .filter(range -> Math.max(start, range.start())
                                    < Math.min(start + length, range.start() + range.length()))
                            .map(RangeIndex.Range::value)
                            .toList());

            assertThat(index.find(start, length, value -> value % 2 == 0))
                    .isEqualTo(ranges.stream()
                            .filter(range -> range.start() == start && range.length() == length)
                            .map(RangeIndex.Range::value)
                            .filter(value -> value % 2 == 0)
                            .findFirst()
                            .orElse(null));

            ranges.add(index.add(start, length, step));
            if (random.nextInt(3) == 0) {
                RangeIndex.Range<Integer> removed = ranges.remove(random.nextInt(ranges.size()));
                index.remove(removed);
                index.remove(removed);
            }
        }
    }
}
