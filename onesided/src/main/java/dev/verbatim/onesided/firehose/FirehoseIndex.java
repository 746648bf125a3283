package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds firehoses by window and block, without boxing. Within a block, the one added last is found first. */
final class FirehoseIndex {
    private final int blockShift;
    private @Nullable Firehose[] buckets = new Firehose[2];
    private int size;

    FirehoseIndex(int blockBytes) {
        blockShift = Integer.numberOfTrailingZeros(blockBytes);
    }

    int size() {
        return size;
    }

    @Nullable
    Firehose covering(long window, long offset) {
        Firehose each = buckets[bucket(window, offset)];
        while (each != null && (each.window != window || offset < each.start || offset >= each.end)) {
            each = each.nextInBucket;
        }
        return each;
    }

    /** Returns those that start in a range, which must lie within one block. */
    List<Firehose> startingIn(long window, long start, long end) {
        List<Firehose> found = new ArrayList<>();
        for (Firehose each = buckets[bucket(window, start)]; each != null; each = each.nextInBucket) {
            if (each.window == window && each.start >= start && each.start < end) {
                found.add(each);
            }
        }
        return found;
    }

    List<Firehose> all() {
        List<Firehose> all = new ArrayList<>(size);
        for (Firehose first : buckets) {
            for (Firehose each = first; each != null; each = each.nextInBucket) {
                all.add(each);
            }
        }
        return all;
    }

    void add(Firehose firehose) {
        if (2 * size >= buckets.length) {
            List<Firehose> all = all();
            buckets = new Firehose[2 * buckets.length];
            all.reversed().forEach(this::link);
        }
        link(firehose);
        size++;
    }

    void remove(Firehose firehose) {
        int bucket = bucket(firehose.window, firehose.start);
        Firehose before = requireNonNull(buckets[bucket]);
        if (before.id == firehose.id) {
            buckets[bucket] = firehose.nextInBucket;
        } else {
            while (requireNonNull(before.nextInBucket).id != firehose.id) {
                before = before.nextInBucket;
            }
            before.nextInBucket = firehose.nextInBucket;
        }
        size--;
    }

    private void link(Firehose firehose) {
        int bucket = bucket(firehose.window, firehose.start);
        firehose.nextInBucket = buckets[bucket];
        buckets[bucket] = firehose;
    }

    private int bucket(long window, long offset) {
        long mixed = ((offset >>> blockShift) + (window << 40)) * 0x9E37_79B9_7F4A_7C15L;
        return (int) (mixed >>> Long.numberOfLeadingZeros(buckets.length - 1L));
    }
}
