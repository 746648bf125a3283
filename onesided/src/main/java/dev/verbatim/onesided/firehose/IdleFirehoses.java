package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The firehoses that nothing uses, in the order in which they are given up. Linked through them, to allocate nothing. */
final class IdleFirehoses {
    private @Nullable Firehose oldest;
    private @Nullable Firehose newest;
    private long chargeBytes;
    private int count;

    long chargeBytes() {
        return chargeBytes;
    }

    int count() {
        return count;
    }

    Firehose oldest() {
        return requireNonNull(oldest);
    }

    void addNewest(Firehose firehose) {
        link(newest, firehose, null);
    }

    void makeOldest(Firehose firehose) {
        remove(firehose);
        link(null, firehose, oldest);
    }

    void remove(Firehose firehose) {
        join(firehose.older, firehose.newer);
        chargeBytes -= firehose.chargeBytes;
        count--;
    }

    private void link(@Nullable Firehose older, Firehose firehose, @Nullable Firehose newer) {
        join(older, firehose);
        join(firehose, newer);
        chargeBytes += firehose.chargeBytes;
        count++;
    }

    private void join(@Nullable Firehose older, @Nullable Firehose newer) {
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
    }
}
