package dev.verbatim.vbuf.cache;

import java.util.Comparator;

/** A range of addresses. It is mutable so that a search needs no new object. */
class Span {
    static final Comparator<Span> BY_START = Comparator.comparingLong(span -> span.start);

    long start;
    long end;

    final void cover(long address, long length) {
        start = address;
        end = address + length;
    }
}
