package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.Hazard;

/** A memory region. Closing it while a window is bound to it throws {@code BUSY}. */
public interface RegionDriver extends Driver {
    /** Returns the address by which the device knows the first byte. */
    long address();

    /** Returns the lkey. */
    int localKey();

    /** Returns the rkey. */
    int remoteKey();

    /** Turns off a hazard check for this region, if the provider makes any. */
    default void waive(Hazard hazard) {}
}
