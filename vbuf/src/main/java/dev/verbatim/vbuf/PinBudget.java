package dev.verbatim.vbuf;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A limit on pinned bytes that any number of pools, caches and rings can share. It is thread-safe and never waits.
 *
 * <p>{@link PinnedMemory} charges whole pages, once for each HCA, which is how Linux counts them against {@code
 * RLIMIT_MEMLOCK}.
 */
public final class PinBudget {
    /** The page size by which memory is aligned, and charged unless a budget is given the host's. */
    public static final int PAGE_BYTES = 4096;

    private final long limitBytes;
    private final int pageBytes;
    private final AtomicLong reserved = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();

    private PinBudget(long limitBytes, int pageBytes) {
        this.pageBytes = pageBytes;
        this.limitBytes = limitBytes;
    }

    /**
     * Creates a budget.
     *
     * @throws IllegalArgumentException if the limit is negative
     */
    public static PinBudget of(long limitBytes) {
        return of(limitBytes, PAGE_BYTES);
    }

    /**
     * Creates a budget that counts in pages of {@code Host.pageBytes()}, which are larger on some Arm systems.
     *
     * @throws IllegalArgumentException if the limit is negative, or the size is no power of two from {@link #PAGE_BYTES} up
     */
    public static PinBudget of(long limitBytes, int pageBytes) {
        if (pageBytes < PAGE_BYTES || Integer.bitCount(pageBytes) != 1) {
            throw new IllegalArgumentException(
                    "a page size is a power of two from " + PAGE_BYTES + " up, not " + pageBytes);
        }
        return new PinBudget(notNegative(limitBytes), pageBytes);
    }

    /** Creates a budget that only counts. */
    public static PinBudget unlimited() {
        return of(Long.MAX_VALUE);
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

    /** Returns what {@link PinnedMemory#allocate} takes from it: the most pages that such a block can touch, for each HCA. */
    public long chargeToAllocate(long bytes, int hcas) {
        return charge(bytes, pageBytes - PAGE_BYTES, hcas);
    }

    /** Returns what {@link PinnedMemory#register} takes from it: the same for a range at any address. */
    public long chargeToRegister(long bytes, int hcas) {
        return charge(bytes, pageBytes - 1, hcas);
    }

    private long charge(long bytes, int worstOffset, int hcas) {
        return Math.multiplyExact(
                Math.ceilDiv(PinnedMemory.checkSize(bytes) + worstOffset, pageBytes) * pageBytes, hcas);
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
