package dev.verbatim.vbuf.cache;

/**
 * A cache's counters at one moment. Later releases may add components.
 *
 * @param hits requests that an existing registration served
 * @param misses requests that made a registration
 * @param refusals requests that got none, for lack of room or because the memory cannot be registered
 * @param evictions idle registrations closed to make room or to stay within the limits
 * @param regions registrations that are open
 * @param pinnedBytes what those charge to the budget
 * @param idleRegions those of them that wait for reuse or eviction
 * @param idleBytes what those charge to the budget
 */
public record CacheCounters(
        long hits,
        long misses,
        long refusals,
        long evictions,
        int regions,
        long pinnedBytes,
        int idleRegions,
        long idleBytes) {}
