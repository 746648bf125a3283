package dev.verbatim.ibverbs.system;

import dev.verbatim.ibverbs.abi.Libc;

/**
 * A growable block of C memory for the arguments of frequent calls. It is empty until first used. An arena would not
 * do: closing a shared one stops every thread, and an automatic one waits for the collector. Not thread-safe.
 * A user on the data path extends it, which saves following a reference.
 */
public class Scratch {
    // No address has these two bits. Told so, the compiler drops the bounds check of each access at a fixed offset.
    private static final long ADDRESS_MASK = -1L >>> 2;

    private long address;
    private long capacity;

    /** Creates a block of no bytes. */
    public Scratch() {}

    /** Returns the address of at least {@code bytes}. Growing moves and zeroes the block. */
    public final long reserve(long bytes) {
        if (bytes > capacity) {
            grow(Math.max(bytes, 2 * capacity));
        }
        return address();
    }

    /** Returns whether nothing is reserved. */
    public final boolean isEmpty() {
        return address == 0;
    }

    /** Returns the address of what is reserved. */
    public final long address() {
        return address & ADDRESS_MASK;
    }

    /** Gives the memory back. */
    public final void free() {
        if (address != 0) {
            Libc.FREE.call(address);
            address = 0;
            capacity = 0;
        }
    }

    private void grow(long bytes) {
        long larger = Failures.pointer("allocate native memory", Libc.CALLOC.call(1, bytes));
        free();
        address = larger;
        capacity = bytes;
    }
}
