package dev.verbatim.verbs;

/** An optional feature of a device. Ask for these rather than for the provider's name. */
public enum Capability {
    /** 64-bit fetch-add and compare-and-swap. */
    ATOMICS,
    /** Shared receive queues. */
    SHARED_RECEIVE_QUEUES,
    /** Memory windows of type 2, with local and remote invalidation. */
    MEMORY_WINDOWS,
    /**
     * Atomics are atomic against the host's processors and its other devices too: {@code IBV_ATOMIC_GLOB}. Otherwise they
     * are so only against other atomics through the same device.
     */
    GLOBAL_ATOMICS
}
