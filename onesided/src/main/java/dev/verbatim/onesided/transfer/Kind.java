package dev.verbatim.onesided.transfer;

import dev.verbatim.fastpath.transport.AccessKind;

/** What an operation does, in the words of its reports. */
public enum Kind {
    PUT(AccessKind.WRITE, "a put"),
    GET(AccessKind.READ, "a get"),
    FETCH_ADD(AccessKind.FETCH_ADD, "a fetch-add"),
    COMPARE_SWAP(AccessKind.COMPARE_SWAP, "a compare-and-swap");

    final AccessKind access;

    private final String words;

    Kind(AccessKind access, String words) {
        this.access = access;
        this.words = words;
    }

    @Override
    public String toString() {
        return words;
    }
}
