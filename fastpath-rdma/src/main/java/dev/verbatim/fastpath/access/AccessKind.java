package dev.verbatim.fastpath.access;

import dev.verbatim.verbs.Access;

/** What an access does, and the right that it needs. */
public enum AccessKind {
    READ(Access.REMOTE_READ),
    WRITE(Access.REMOTE_WRITE),
    FETCH_ADD(Access.REMOTE_ATOMIC),
    COMPARE_SWAP(Access.REMOTE_ATOMIC);

    final Access right;

    AccessKind(Access right) {
        this.right = right;
    }

    boolean isAtomic() {
        return right == Access.REMOTE_ATOMIC;
    }
}
