package dev.verbatim.onesided;

/**
 * The figures that {@link OneSided#statistic} reports for one rank. More may be added.
 *
 * <p>Most concern {@link Pinning#ON_DEMAND} windows. A <i>firehose</i> is a rank's right to keep one region of a peer's
 * window pinned, and a <i>move</i> is the message that asks for one. An operation is cut into <i>pieces</i> that each lie
 * within one region.
 */
public enum Statistic {
    /** Pieces of this rank's operations that found a firehose ready. */
    HITS,
    /** Pieces that sent a move, or waited for one. */
    MISSES,
    /** Moves that this rank has sent. */
    MOVES,
    /** Moves that this rank has answered. */
    MOVES_SERVED,
    /** Pages that this rank has pinned for firehoses, counted once however many devices it has. */
    PAGES_PINNED,
    /** Pages of those that it has unpinned again. */
    PAGES_UNPINNED,
    /** The time that blocking calls have paused while an operation awaited a move, a buffer or room on a rail. */
    WAITED_NANOS,
    /** The firehoses that this rank holds or has asked for now. */
    FIREHOSES_HELD,
    /** The firehoses that are held on this rank's memory now. */
    FIREHOSES_GRANTED,
    /** The bytes of this rank's operations that went through a device, rather than in a move or by a plain copy. */
    POSTED_BYTES,
    /** Those of them that were copied through a bounce buffer. */
    BOUNCED_BYTES,
    /** The operations that have started and not ended. */
    PENDING_OPERATIONS,
    /** What counts against the {@linkplain OneSidedConfig#pinLimitBytes(long) pin limit} now. */
    PINNED_BYTES,
    /** The most that ever has. */
    PEAK_PINNED_BYTES
}
