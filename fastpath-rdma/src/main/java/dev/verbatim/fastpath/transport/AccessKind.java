package dev.verbatim.fastpath.transport;

import dev.verbatim.verbs.Access;

/** What a one-sided work request does, and the right that it needs. */
public enum AccessKind {
    READ(Access.REMOTE_READ),
    WRITE(Access.REMOTE_WRITE),
    FETCH_ADD(Access.REMOTE_ATOMIC),
    COMPARE_SWAP(Access.REMOTE_ATOMIC);

    public final Access right;

    AccessKind(Access right) {
        this.right = right;
    }

    public boolean isAtomic() {
        return right == Access.REMOTE_ATOMIC;
    }

    /** Returns whether bytes come back into local memory. */
    public boolean fetches() {
        return this != WRITE;
    }

    /** Returns whether it may change the remote memory. */
    public boolean stores() {
        return this != READ;
    }
}
