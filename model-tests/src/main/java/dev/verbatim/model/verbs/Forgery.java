package dev.verbatim.model.verbs;

/** How the key of a {@linkplain Buffer#forged() forged} buffer is made. Whichever it is, the key opens nothing. */
public enum Forgery {
    /** Nothing like any key. The others need a device that tells all keys apart, as the simulator does. */
    GARBLED,
    /** The right key with another lowest byte. */
    WRONG_TAG,
    /** The lkey for an rkey, and the region's or the window's rkey for an lkey. */
    OTHER_KIND,
    /** That of the slot's registration, or the window's binding, before the present one. */
    PREVIOUS,
    /** A good key of the same side, for other memory. */
    NEIGHBOUR,
    ZERO
}
