package dev.verbatim.ibverbs.abi;

import java.lang.foreign.MemorySegment;

/**
 * The process's address space, for following the pointers that C hands out.
 *
 * <p>An access is a single instruction only if HotSpot inlines the eight or so calls that the JDK makes for it, and it stops
 * inlining fifteen calls deep. Beyond that an access costs about a hundred. So the methods that make many accesses for each
 * message are kept longer than the 325 bytes that HotSpot inlines: compiled by themselves, they start at depth zero.
 */
public final class Memory {
    /** A constant, so that the compiler reduces an access to little more than the load or store. */
    @SuppressWarnings("restricted") // Reading C structs is this module's purpose.
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Memory() {}
}
