package dev.verbatim.model.pool;

import dev.verbatim.model.chain.Generator;

/**
 * The settings of a registration cache under test.
 *
 * @param idlePages the most pages that may be idle on each HCA
 * @param idleRegions the most registrations that may be idle
 * @param cachesRemoteRights whether registrations with remote rights are kept
 * @param threadSafe whether the cache takes a lock
 */
public record CacheShape(int idlePages, int idleRegions, boolean cachesRemoteRights, boolean threadSafe) {
    /** Draws settings so tight that evictions are common. */
    static CacheShape draw(Generator generator) {
        return new CacheShape(
                generator.pick(0, 2, 5, 9, Integer.MAX_VALUE),
                generator.pick(0, 1, 3, 3, Integer.MAX_VALUE, Integer.MAX_VALUE),
                generator.oneIn(3),
                generator.oneIn(2));
    }
}
