package dev.verbatim.fastpath.rendezvous;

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

    /** Names an access of this kind, up to the peer. */
    String describe(long bytes) {
        return switch (this) {
            case READ -> "the read of " + bytes + " bytes from ";
            case WRITE -> "the write of " + bytes + " bytes to ";
            case FETCH_ADD -> "the fetchAdd on ";
            case COMPARE_SWAP -> "the compareSwap on ";
        };
    }

    boolean isAtomic() {
        return right == Access.REMOTE_ATOMIC;
    }
}
