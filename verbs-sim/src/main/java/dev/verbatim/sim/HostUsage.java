package dev.verbatim.sim;

/**
 * What a simulated host holds, by the simulator's own count. Later releases may add components.
 *
 * @param pinnedBytes the whole pages of all its regions; memory that is registered twice counts twice
 * @param peakPinnedBytes the most that was ever pinned
 * @param allocatedBytes the memory in the open arenas that came from the host
 * @param registrations how many regions were ever registered
 * @param openObjects its devices, domains, regions, queues, listeners, connections, arenas and so on
 */
public record HostUsage(
        long pinnedBytes, long peakPinnedBytes, long allocatedBytes, long registrations, int openObjects) {}
