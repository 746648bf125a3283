package dev.verbatim.verbs;

/** How strictly a device orders what it writes to a region. */
public enum Ordering {
    /** As strictly as the device does by itself. */
    STRICT,
    /**
     * In any order, which is faster on some processors: {@code IBV_ACCESS_RELAXED_ORDERING}. Then {@link
     * QueuePair#placesDataInOrder()} does not hold, and of two WRITEs in flight to one address either may win. A completion
     * or an atomic still follows all earlier data. A device that cannot relax stays strict.
     */
    RELAXED
}
