package dev.verbatim.verbs.provider;

/** A provider's half of an object that holds resources. */
public interface Driver {
    /** Releases the resources. If this throws, the object is still open. */
    void close();
}
