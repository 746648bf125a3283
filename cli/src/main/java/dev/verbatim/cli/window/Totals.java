package dev.verbatim.cli.window;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Statistic;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * The figures of a whole job.
 *
 * @param sharedPeers the pairs of an origin and another rank that it reaches by plain copies
 * @param figures the sums over all ranks, except that the peak of pinned bytes is the highest of any
 */
public record Totals(int rank, AccessPlan plan, long counter, long sharedPeers, Map<Statistic, Long> figures) {
    /** Adds up the figures of all ranks. This is collective. */
    public static Totals gather(
            Job job, OneSided world, AccessPlan plan, long counter, long ownSharedPeers, Duration timeout) {
        ByteBuffer own = ByteBuffer.allocate((1 + Statistic.values().length) * Long.BYTES);
        own.putLong(ownSharedPeers);
        for (Statistic statistic : Statistic.values()) {
            own.putLong(world.statistic(statistic));
        }
        long sharedPeers = 0;
        Map<Statistic, Long> figures = new EnumMap<>(Statistic.class);
        for (byte[] bytes : job.exchange(own.array(), timeout)) {
            ByteBuffer theirs = ByteBuffer.wrap(bytes);
            sharedPeers += theirs.getLong();
            for (Statistic statistic : Statistic.values()) {
                figures.merge(
                        statistic, theirs.getLong(), statistic == Statistic.PEAK_PINNED_BYTES ? Math::max : Long::sum);
            }
        }
        return new Totals(job.rank(), plan, counter, sharedPeers, figures);
    }

    public long get(Statistic statistic) {
        return requireNonNull(figures.get(statistic));
    }
}
