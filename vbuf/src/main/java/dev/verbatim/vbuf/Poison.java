package dev.verbatim.vbuf;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Marks released memory, so that a stale read gets nonsense and a stale write can be found. */
final class Poison {
    static final byte VALUE = (byte) 0xDB;

    private Poison() {}

    static void apply(MemorySegment memory) {
        memory.fill(VALUE);
    }

    /** Returns the offset of the first byte that is no longer poison, or -1. */
    static long firstDamage(MemorySegment memory) {
        if (memory.get(ValueLayout.JAVA_BYTE, 0) != VALUE) {
            return 0;
        }
        // All bytes equal the first exactly if each equals the next, which the JDK compares with vector instructions.
        long size = memory.byteSize();
        long mismatch = MemorySegment.mismatch(memory, 0, size - 1, memory, 1, size);
        return mismatch < 0 ? -1 : mismatch + 1;
    }
}
