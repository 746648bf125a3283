package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * When one kind of fault is due, as the seed has it. Strikes come in a burst, at fixed odds from some opportunity on, or
 * are scattered, one to each stretch of opportunities. Half of the seeds have their bursts at the start of the run. The
 * others spread their strikes over the run's length, which a pilot run has counted or else is guessed.
 */
final class FaultSchedule {
    private static final int SHORTEST_GUESS_BITS = 8;
    private static final int LONGEST_GUESS_BITS = 22;

    // Of a burst that can be survived, as one in so many.
    private static final long MEDIAN_ODDS = 32;
    private static final long LONGEST_ODDS = 256;

    private final long salt;
    private long burstStart;
    private long burstMask;
    private int burstLeft;
    private long stretch;
    private long scatteredLeft;

    /** Draws the odds; {@code census} has the opportunities that a pilot run met, and is empty in that run itself. */
    FaultSchedule(long seed, Fault fault, boolean alone, @Nullable Map<Fault, Long> census) {
        this.salt = Injector.mix(Injector.salt(seed, fault) + 1);
        SplittableRandom choice = new SplittableRandom(Injector.salt(seed, fault));
        // Leaving kinds out lets the others reach states that they would mask. A kind asked for alone always occurs.
        if (choice.nextInt(12) >= twelfthsOfSeeds(fault) && !alone) {
            return;
        }
        burstMask = (1L << (fault.isSurvivable() ? choice.nextInt(1, 9) : choice.nextInt(4, 10))) - 1;
        burstLeft = Injector.budget(fault);
        if (fault == Fault.CLOCK_SKEW) {
            // It lasts all through the run, and has only the boots to strike at.
            burstMask = alone ? 0 : choice.nextInt(2);
        } else if (spreads(seed)) {
            spread(seed, fault, census, choice);
        }
    }

    private void spread(long seed, Fault fault, @Nullable Map<Fault, Long> census, SplittableRandom choice) {
        if (census == null) {
            burstLeft /= 2;
            scatter(
                    Injector.budget(fault) - burstLeft,
                    1L << choice.nextInt(SHORTEST_GUESS_BITS, LONGEST_GUESS_BITS + 1));
        } else if (census.isEmpty()) {
            // Damage would cut the count short.
            burstLeft = fault.isSurvivable() ? burstLeft : 0;
        } else {
            spreadOver(seed, fault, census.getOrDefault(fault, 0L), choice);
        }
    }

    static boolean spreads(long seed) {
        return (Injector.mix(seed ^ 0x5EED) & 1 << 20) != 0;
    }

    /**
     * Returns whether it is worth a second run to spread the faults over what a pilot run met. Bursts often miss a tiny
     * run, and are spent early in a long one. They cover one in between by themselves, and then only a quarter of the
     * pilots are followed up, for the sake of storms.
     */
    static boolean isWorthSpreading(long seed, Map<Fault, Long> census) {
        long all = census.values().stream().mapToLong(Long::longValue).sum();
        return all > 0
                && (all <= LONGEST_ODDS
                        || census.entrySet().stream().anyMatch(kind -> kind.getValue() > reachInPilot(kind.getKey()))
                        || (Injector.mix(seed ^ 0x5EED) & 3 << 21) == 0);
    }

    /** Returns over how many opportunities half of a kind's bursts last. A pilot does no damage. */
    private static long reachInPilot(Fault fault) {
        return fault.isSurvivable() ? MEDIAN_ODDS * Injector.budget(fault) : 0;
    }

    private void spreadOver(long seed, Fault fault, long opportunities, SplittableRandom choice) {
        // In a storm, the bursts of all kinds come at the same stage of the run, and meet.
        SplittableRandom weather = new SplittableRandom(Injector.mix(~seed));
        if (weather.nextInt(3) == 0) {
            burstStart = 1 + (long) (weather.nextDouble() * opportunities);
        } else {
            scatter(
                    fault.isSurvivable() ? choice.nextInt(burstLeft / 3, burstLeft) + 1 : choice.nextInt(burstLeft) + 1,
                    opportunities);
            burstLeft = 0;
        }
    }

    private void scatter(int strikes, long opportunities) {
        // At every opportunity, a fault would only slow the run down evenly.
        scatteredLeft = Math.clamp(opportunities / 2, 1, strikes);
        stretch = Math.max(1, Math.ceilDiv(opportunities, scatteredLeft));
    }

    /** Returns whether a strike falls due at the next opportunity. */
    boolean isDue(long opportunity) {
        if (scatteredLeft > 0) {
            long index = opportunity - 1;
            if (index % stretch == Math.floorMod(Injector.mix(~salt + index / stretch), stretch)) {
                scatteredLeft--;
                return true;
            }
        }
        if (burstLeft > 0
                && opportunity >= burstStart
                && (opportunity == burstStart || (Injector.mix(salt + opportunity) & burstMask) == 0)) {
            burstLeft--;
            return true;
        }
        return false;
    }

    // The kinds that no mix has were asked for by name, so they are given more room than the other destructive ones.
    private static int twelfthsOfSeeds(Fault fault) {
        return fault.isSurvivable() ? 8 : Faults.destructive().random().contains(fault) ? 3 : 6;
    }
}
