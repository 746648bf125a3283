package dev.verbatim.onesided.firehose;

import dev.verbatim.vbuf.PinBudget;

/** Rounds offsets to pages. They count from the window's start, so that no address reaches a decision. */
final class Pages {
    private Pages() {}

    static long floor(long offset) {
        return offset & -PinBudget.PAGE_BYTES;
    }

    /** Rounds up, but not beyond the window. */
    static long ceiling(long offset, long windowBytes) {
        return Math.min(floor(offset + PinBudget.PAGE_BYTES - 1), windowBytes);
    }

    static long in(long bytes) {
        return Math.ceilDiv(bytes, PinBudget.PAGE_BYTES);
    }
}
