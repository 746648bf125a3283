package dev.verbatim.verbs;

/**
 * The most that a device grants. Memory may run out sooner.
 *
 * @param queuePairs queue pairs
 * @param queueDepth requests in one send or receive queue
 * @param scatterEntries buffers in one request
 * @param completionQueues completion queues
 * @param completionDepth completions in one queue
 * @param regions memory regions
 * @param regionBytes bytes in one region
 * @param readsInitiated READs and atomics that one queue pair may have in flight
 * @param readsServed READs and atomics that one queue pair serves at once
 * @param sharedQueueDepth receives in one shared receive queue
 * @param sharedScatterEntries buffers in one receive of a shared queue
 */
public record DeviceLimits(
        int queuePairs,
        int queueDepth,
        int scatterEntries,
        int completionQueues,
        int completionDepth,
        int regions,
        long regionBytes,
        int readsInitiated,
        int readsServed,
        int sharedQueueDepth,
        int sharedScatterEntries) {}
