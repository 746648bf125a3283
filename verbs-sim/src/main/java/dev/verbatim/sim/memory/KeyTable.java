package dev.verbatim.sim.memory;

import dev.verbatim.verbs.VerbsException;

/** The keys of one device. They start at a seeded number, so one device's key is no good on another. */
public final class KeyTable {
    final NumberTable<Grant> grants;

    private final int capacity;

    public KeyTable(HostMemory host, int capacity) {

        this.capacity = capacity;
        this.grants = new NumberTable<>(host.scheduler().random.nextInt(1 << 8, 1 << 24));
    }

    void ensureRoom() {
        if (grants.size() >= capacity) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    "the device has no more than " + capacity + " regions and windows; close some first");
        }
    }
}
