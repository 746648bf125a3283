package dev.verbatim.sim.profile;

/** The order in which a simulated device writes the bytes of an incoming WRITE to memory. */
public enum Placement {
    /** Ascending, and {@code QueuePair.placesDataInOrder()} says so. */
    IN_ORDER,
    /** Ascending, but the device does not say so, like most real ones. */
    UNDECLARED,
    /** Some bytes land after later ones, of the same WRITE or of later WRITEs to other addresses. */
    OUT_OF_ORDER
}
