package dev.verbatim.ibverbs.abi;

import java.lang.foreign.MemorySegment;

/** The process's address space, for following the pointers that C hands out. */
public final class Memory {
    /** A constant, so that the compiler reduces an access to little more than the load or store. */
    @SuppressWarnings("restricted") // Reading C structs is this module's purpose.
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Memory() {}
}
