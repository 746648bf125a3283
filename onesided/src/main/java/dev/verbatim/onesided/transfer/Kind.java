package dev.verbatim.onesided.transfer;

/** What an operation does. */
public enum Kind {
    PUT("a put"),
    GET("a get"),
    FETCH_ADD("a fetch-add"),
    COMPARE_SWAP("a compare-and-swap");

    private final String words;

    Kind(String words) {
        this.words = words;
    }

    boolean isAtomic() {
        return this == FETCH_ADD || this == COMPARE_SWAP;
    }

    /** Returns whether bytes come back into local memory. */
    boolean fetches() {
        return this != PUT;
    }

    /** Returns whether it may change the remote memory. */
    boolean stores() {
        return this != GET;
    }

    @Override
    public String toString() {
        return words;
    }
}
