package dev.verbatim.model.pool;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.vbuf.PinBudget;
import java.util.random.RandomGenerator;

/**
 * The settings of a registration cache under test.
 *
 * @param hcas the protection domains
 * @param budgetPages the most pages that it may pin on each of them
 * @param idlePages the most of those that may be idle
 * @param idleRegions the most registrations that may be idle
 * @param threadSafe whether the cache takes a lock
 */
public record CacheShape(int hcas, int budgetPages, int idlePages, int idleRegions, boolean threadSafe) {
    /** Draws settings so tight that evictions and refusals are common. */
    public static CacheShape draw(RandomGenerator random) {
        Dice dice = new Dice(random);
        return new CacheShape(
                dice.pick(1, 2), dice.pick(4, 12, 1000), dice.pick(0, 5, 1000), dice.pick(1, 3, 64), dice.oneIn(2));
    }

    long bytes(int pages) {
        return (long) pages * PinBudget.PAGE_BYTES * hcas;
    }
}
