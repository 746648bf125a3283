package dev.verbatim.sim.profile;

/** How a device turns the sizes that are asked for into those that it grants. More may be added. */
public enum Rounding {
    /** It grants what is asked. */
    EXACT,
    /** As mlx5: a send queue is a power of two in bytes, and spare room in a request is granted as inline data. */
    CONNECTX,
    /** As irdma: a send queue is a power of two in units of 32 bytes, of which 258 are reserved. */
    E810
}
