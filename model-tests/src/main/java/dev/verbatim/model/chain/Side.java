package dev.verbatim.model.chain;

/** One of the two machines of a chain. */
public enum Side {
    A,
    B;

    /** Returns the other one. */
    public Side other() {
        return this == A ? B : A;
    }
}
