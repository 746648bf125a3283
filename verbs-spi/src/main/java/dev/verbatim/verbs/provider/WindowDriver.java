package dev.verbatim.verbs.provider;

/** A memory window of type 2. */
public interface WindowDriver extends Driver {
    /** Returns the key that it was created with. Each bind keeps the upper 24 bits and changes the lower 8. */
    int initialKey();
}
