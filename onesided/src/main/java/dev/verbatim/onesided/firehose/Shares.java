package dev.verbatim.onesided.firehose;

import dev.verbatim.verbs.VerbsException;

/**
 * How a target divides its firehose budget. An eighth is promised to nobody, so that victims last a while. The rank itself
 * needs firehoses only for atomics, and gets one or two regions. The other ranks share the rest equally.
 */
record Shares(long budgetBytes, long ownBytes, long peerBytes) {
    private static final int VICTIM_FRACTION = 8;

    /** Throws {@code PIN_LIMIT} if a rank would get no firehose. */
    static Shares of(long budgetBytes, int ranks, long regionCharge) {
        long promised = budgetBytes - budgetBytes / VICTIM_FRACTION;
        if (promised / ranks < regionCharge) {
            long needed = Math.ceilDiv(ranks * regionCharge * VICTIM_FRACTION, VICTIM_FRACTION - 1);
            throw new VerbsException(
                    VerbsException.Reason.PIN_LIMIT,
                    "a firehose budget of " + budgetBytes + " bytes does not give each of " + ranks
                            + " ranks one region; raise the budget or the pin limit by " + (needed - budgetBytes)
                            + " bytes or more, or make regions smaller");
        }
        long own = promised / (ranks + 1) >= regionCharge ? 2 * regionCharge : regionCharge;
        return new Shares(budgetBytes, own, (promised - own) / Math.max(1, ranks - 1));
    }
}
