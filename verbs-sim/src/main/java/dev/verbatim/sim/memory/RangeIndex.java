package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the ranges that share bytes with a given one. Ranges are filed by the magnitude of their length, so that a search
 * need look back only as far as one of that magnitude can reach.
 *
 * @param <T> what a range stands for
 */
final class RangeIndex<T> {
    /** A range in the index. */
    record Range<T>(long start, long length, long order, T value) {}

    private final Map<Integer, NavigableSet<Range<T>>> byMagnitude = new TreeMap<>();
    private long added;
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    Range<T> add(long start, long length, T value) {
        Range<T> range = new Range<>(start, length, added++, value);
        byMagnitude
                .computeIfAbsent(magnitude(length), _ -> new TreeSet<>(RangeIndex::compare))
                .add(range);
        size++;
        return range;
    }

    void remove(Range<T> range) {
        size -= requireNonNull(byMagnitude.get(magnitude(range.length))).remove(range) ? 1 : 0;
    }

    List<T> overlapping(long start, long length) {
        List<T> found = new ArrayList<>();
        byMagnitude.forEach((magnitude, ranges) -> {
            if (length > 0 && !ranges.isEmpty()) {
                Range<T> range = firstFrom(ranges, start - (1L << magnitude));
                while (range != null && range.start < start + length) {
                    if (range.length > 0 && start < range.start + range.length) {
                        found.add(range.value);
                        range = ranges.higher(range);
                    } else {
                        // The others that start there are no longer.
                        range = firstFrom(ranges, range.start + 1);
                    }
                }
            }
        });
        return found;
    }

    private @Nullable Range<T> firstFrom(NavigableSet<Range<T>> ranges, long start) {
        return ranges.ceiling(new Range<>(start, Long.MAX_VALUE, 0, ranges.first().value));
    }

    private static int magnitude(long length) {
        return Long.SIZE - Long.numberOfLeadingZeros(length);
    }

    private static int compare(Range<?> one, Range<?> other) {
        if (one.start == other.start && one.length != other.length) {
            return Long.compare(other.length, one.length);
        }
        return one.start != other.start ? Long.compare(one.start, other.start) : Long.compare(one.order, other.order);
    }
}
