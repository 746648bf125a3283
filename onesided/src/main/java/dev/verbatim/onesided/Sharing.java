package dev.verbatim.onesided;

/** Whether the ranks on one machine map each other's parts of a {@link SymmetricHeap}, and put and get by plain copies. */
public enum Sharing {
    /** Everything goes through the device. */
    OFF,

    /** They do, and creating the heap fails if they cannot. Ranks on other machines are reached through the device. */
    ON,

    /** They do where they can. */
    AUTO
}
