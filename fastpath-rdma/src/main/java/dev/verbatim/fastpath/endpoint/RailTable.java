package dev.verbatim.fastpath.endpoint;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a rail by its queue pair's number, without boxing it. */
final class RailTable {
    private static final int BUCKET_BITS = 11;

    private final @Nullable ChannelRail[] buckets = new ChannelRail[1 << BUCKET_BITS];

    void add(ChannelRail rail) {
        int bucket = bucketOf(rail.number);
        rail.nextInTable = buckets[bucket];
        buckets[bucket] = rail;
    }

    @Nullable
    ChannelRail find(int number) {
        ChannelRail rail = buckets[bucketOf(number)];
        while (rail != null && rail.number != number) {
            rail = rail.nextInTable;
        }
        return rail;
    }

    /** Returns the rails that a channel still has, oldest first. */
    List<ChannelRail> inUse() {
        return Arrays.stream(buckets)
                .flatMap(first -> Stream.iterate(first, Objects::nonNull, rail -> rail.nextInTable))
                .filter(rail -> !rail.retired)
                .sorted(Comparator.comparingInt(rail -> rail.serial))
                .toList();
    }

    void remove(int number) {
        int bucket = bucketOf(number);
        ChannelRail rail = buckets[bucket];
        buckets[bucket] = null;
        while (rail != null) {
            ChannelRail next = rail.nextInTable;
            if (rail.number != number) {
                add(rail);
            }
            rail = next;
        }
    }

    private static int bucketOf(int number) {
        return (number * 0x9E37_79B9) >>> (Integer.SIZE - BUCKET_BITS);
    }
}
