package dev.verbatim.model.pool;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.PinBudget;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The settings of a {@link PoolChain}.
 *
 * @param hcas the protection domains of each pool, cache and block, which take turns on the devices
 * @param budgetPages the most pages that all of those may pin on each HCA, or {@code Integer.MAX_VALUE} for no limit
 * @param regionBytes the largest region that one of the HCAs claims to grant
 * @param checksHazards what the library is told about hazard checks, so that it also runs as on a real host
 * @param refusalRarity one in so many of the library's set-up calls is refused, or none if it is 0
 * @param exactQueues whether a queue of depth 1 takes no second request before a poll, as in a simulation
 * @param pools the settings of the pools that are opened, in turn
 * @param caches those of the caches
 */
public record PoolSetup(
        int hcas,
        int budgetPages,
        long regionBytes,
        boolean checksHazards,
        int refusalRarity,
        boolean exactQueues,
        List<PoolShape> pools,
        List<CacheShape> caches) {
    /** Draws settings for a simulation. */
    public static PoolSetup draw(RandomGenerator random) {
        Generator generator = new Generator(random);
        return new PoolSetup(
                generator.pick(1, 2, 2, 3),
                generator.pick(2, 7, 12, 30, Integer.MAX_VALUE, Integer.MAX_VALUE),
                generator.pick((long) PinBudget.PAGE_BYTES, Long.MAX_VALUE, Long.MAX_VALUE),
                generator.oneIn(2),
                generator.pick(0, 0, 5, 16),
                true,
                List.of(PoolShape.draw(generator), PoolShape.draw(generator)),
                List.of(CacheShape.draw(generator), CacheShape.draw(generator)));
    }

    long bytes(int pages) {
        return pages == Integer.MAX_VALUE ? Long.MAX_VALUE : (long) pages * PinBudget.PAGE_BYTES * hcas;
    }
}
