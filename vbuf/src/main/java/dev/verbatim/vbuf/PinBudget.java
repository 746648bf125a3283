package dev.verbatim.vbuf;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A limit on pinned bytes that any number of pools, caches and rings can share. It is thread-safe and never waits.
 *
 * <p>{@link PinnedMemory} charges whole pages, once for each HCA, which is how Linux counts them against {@code
 * RLIMIT_MEMLOCK}.
 */
public final class PinBudget {
    /** The page size by which memory is aligned and charged, whatever the kernel's is. */
    public static final int PAGE_BYTES = 4096;

    private final long limitBytes;
    private final AtomicLong reserved = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();

    private PinBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /**
     * Creates a budget.
     *
     * @throws IllegalArgumentException if the limit is negative
     */
    public static PinBudget of(long limitBytes) {
        return new PinBudget(notNegative(limitBytes));
    }

    /** Creates a budget that only counts. */
    public static PinBudget unlimited() {
        return new PinBudget(Long.MAX_VALUE);
    }

    /**
     * Reserves all the bytes, or none and returns false.
     *
     * @throws IllegalArgumentException if the number is negative
     */
    public boolean tryReserve(long bytes) {
        notNegative(bytes);
        long before;
        do {
            before = reserved.get();
            if (bytes > limitBytes - before) {
                return false;
            }
        } while (!reserved.compareAndSet(before, before + bytes));
        peak.accumulateAndGet(before + bytes, Math::max);
        return true;
    }

    /**
     * Gives reserved bytes back.
     *
     * @throws IllegalArgumentException if the number is negative
     * @throws IllegalStateException if fewer are reserved
     */
    public void release(long bytes) {
        notNegative(bytes);
        long before;
        do {
            before = reserved.get();
            if (bytes > before) {
                throw new IllegalStateException("cannot release " + bytes + " bytes: only " + before + " are reserved");
            }
        } while (!reserved.compareAndSet(before, before - bytes));
    }

    /** Returns the limit. */
    public long limitBytes() {
        return limitBytes;
    }

    /** Returns the bytes reserved now. */
    public long reservedBytes() {
        return reserved.get();
    }

    /** Returns the bytes that could be reserved now. */
    public long availableBytes() {
        return limitBytes - reserved.get();
    }

    /** Returns the most bytes that were ever reserved at once. */
    public long peakBytes() {
        return peak.get();
    }

    @Override
    public String toString() {
        return reservedBytes() + (limitBytes == Long.MAX_VALUE ? "" : " of " + limitBytes) + " bytes reserved";
    }

    private static long notNegative(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("a number of bytes must not be negative, but is " + bytes);
        }
        return bytes;
    }
}
