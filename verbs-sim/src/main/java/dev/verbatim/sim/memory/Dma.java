package dev.verbatim.sim.memory;

import org.jspecify.annotations.Nullable;

/** A range of memory as a device reaches it. */
sealed interface Dma permits SegmentDma, ForeignDma {
    Dma slice(long offset, long length);

    long length();

    /** Returns the address in its process, or the offset in the array. */
    long realAddress();

    /** Returns what holds heap memory, or null. */
    @Nullable
    Object array();

    /** Returns what is equal for two ranges that are freed together. */
    Object scope();

    default boolean sharesScope(Dma other) {
        return scope().equals(other.scope());
    }

    boolean isAlive();

    /** Returns whether the calling thread may use it as a segment. */
    boolean isDirect();

    void copy(boolean toMemory, long offset, byte[] bytes, int position, int length);
}
