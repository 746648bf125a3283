package dev.verbatim.sim.memory;

import dev.verbatim.verbs.VerbsException;

/** Counts what a host holds: pinned pages against its limit, allocated bytes, and open objects. */
public final class Ledger {
    public static final int PAGE_BYTES = 4096;

    private final long pinLimitBytes;
    private long pinnedBytes;
    private long peakPinnedBytes;
    private long allocatedBytes;
    private long registrations;
    private int openObjects;

    public Ledger(long pinLimitBytes) {
        this.pinLimitBytes = pinLimitBytes;
    }

    /** Returns the size of the whole pages that a range touches. */
    static long pagesBytes(long address, long length) {
        return Math.ceilDiv((address & (PAGE_BYTES - 1)) + length, PAGE_BYTES) * PAGE_BYTES;
    }

    void pin(long bytes) {
        if (bytes > pinLimitBytes - pinnedBytes) {
            throw new VerbsException(
                    VerbsException.Reason.PIN_LIMIT,
                    "cannot pin " + bytes / 1024 + " KiB beside the " + pinnedBytes / 1024 + " KiB pinned already: the"
                            + " simulated RLIMIT_MEMLOCK is " + pinLimitBytes / 1024 + " KiB; raise it with"
                            + " DeviceProfile.pinLimitBytes, and on a real host with ulimit -l");
        }
        pinnedBytes += bytes;
        peakPinnedBytes = Math.max(peakPinnedBytes, pinnedBytes);
        registrations++;
    }

    void unpin(long bytes) {
        pinnedBytes -= bytes;
    }

    void allocated(long bytes) {
        allocatedBytes += bytes;
    }

    public void opened() {
        openObjects++;
    }

    public void closed() {
        openObjects--;
    }

    public long pinnedBytes() {
        return pinnedBytes;
    }

    public long peakPinnedBytes() {
        return peakPinnedBytes;
    }

    public long allocatedBytes() {
        return allocatedBytes;
    }

    public long registrations() {
        return registrations;
    }

    public int openObjects() {
        return openObjects;
    }
}
