package dev.verbatim.verbs;

/** What a work request does, and so what its completion reports. */
public enum Opcode {
    /** Sends a message, which uses up a receive at the peer. */
    SEND,
    /** Writes to a peer's memory. */
    WRITE,
    /** Reads a peer's memory. */
    READ,
    /** Replaces a peer's 64-bit word if it holds the expected value. */
    COMPARE_SWAP,
    /** Adds to a peer's 64-bit word. */
    FETCH_ADD,
    /** Binds a {@link MemoryWindow}. */
    BIND_WINDOW,
    /** Revokes a local window's key. */
    INVALIDATE,
    /** A receive that a SEND filled. */
    RECEIVE,
    /** A receive that a WRITE with immediate data used up, leaving its buffer alone. */
    RECEIVE_WRITE;

    /** Returns whether this comes from a receive queue. */
    public boolean isReceive() {
        return this == RECEIVE || this == RECEIVE_WRITE;
    }

    /** Returns whether this is one of the two atomics. */
    public boolean isAtomic() {
        return this == COMPARE_SWAP || this == FETCH_ADD;
    }

    /** Returns whether the peer's answer is written to local memory: READ and the atomics. */
    public boolean fetches() {
        return this == READ || isAtomic();
    }
}
