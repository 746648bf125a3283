package dev.verbatim.verbs.provider;

/**
 * What one end proposes, as in {@code rdma_conn_param}.
 *
 * @param queuePairNumber its queue pair
 * @param readsServed READs and atomics that it serves at once
 * @param readsInitiated READs and atomics that it has in flight
 * @param retryCount its retry count
 * @param rnrRetryCount its RNR retry count
 * @param usesSharedQueue whether it has a shared receive queue
 * @param privateData the user's bytes
 */
@SuppressWarnings("ArrayRecordComponent") // Passed once and never compared.
public record ConnectionOffer(
        int queuePairNumber,
        int readsServed,
        int readsInitiated,
        int retryCount,
        int rnrRetryCount,
        boolean usesSharedQueue,
        byte[] privateData) {}
