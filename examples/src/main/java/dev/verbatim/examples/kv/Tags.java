package dev.verbatim.examples.kv;

/** The kinds of message. */
final class Tags {
    /** From the server, first of all: the handle of its table. */
    static final int TABLE = 1;

    /** From a client: a key of 8 bytes, then the value. */
    static final int PUT = 2;

    /** The two answers to a put. Both are empty. */
    static final int STORED = 3;

    static final int FULL = 4;

    private Tags() {}
}
