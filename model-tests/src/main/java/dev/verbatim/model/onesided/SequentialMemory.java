package dev.verbatim.model.onesided;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** What the window holds if every operation takes effect at the moment of its call. */
final class SequentialMemory {
    private static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED;

    private final MemorySegment[] parts;

    SequentialMemory(Shape shape) {
        parts = new MemorySegment[shape.ranks()];
        Arrays.setAll(parts, _ -> MemorySegment.ofArray(new byte[shape.windowBytes()]));
    }

    static byte[] repeated(long word, int bytes) {
        ByteBuffer out = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
        while (out.hasRemaining()) {
            out.putLong(word);
        }
        return out.array();
    }

    /** Throws unless memory holds what the model says. */
    static void expect(String what, byte[] expected, MemorySegment actual) {
        long at = MemorySegment.ofArray(expected).mismatch(actual);
        if (at >= 0) {
            throw new AssertionError(what + ": byte " + at + " of " + expected.length + " is "
                    + actual.get(ValueLayout.JAVA_BYTE, at) + ", but should be " + expected[(int) at]);
        }
    }

    byte[] read(int rank, int offset, int length) {
        return parts[rank].asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    }

    void write(int rank, int offset, byte[] bytes) {
        parts[rank].asSlice(offset).copyFrom(MemorySegment.ofArray(bytes));
    }

    long word(int rank, int offset) {
        return parts[rank].get(WORD, offset);
    }

    void word(int rank, int offset, long value) {
        parts[rank].set(WORD, offset, value);
    }

    /** Returns the rank that holds a lock, or -1. */
    int holder(int lock) {
        return (int) word(0, lock * Long.BYTES) - 1;
    }

    void holder(int lock, int rank) {
        word(0, lock * Long.BYTES, rank + 1L);
    }
}
