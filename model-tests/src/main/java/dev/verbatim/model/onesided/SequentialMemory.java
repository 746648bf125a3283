package dev.verbatim.model.onesided;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;

/**
 * What the window holds if every operation takes effect at the moment of its call. A store that failed may have taken
 * effect in part, or may yet, so the words that it touched are unknown from then on.
 */
final class SequentialMemory {
    static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED;

    private final MemorySegment[] parts;
    private final BitSet[] unknown;

    SequentialMemory(Shape shape) {
        parts = new MemorySegment[shape.ranks()];
        unknown = new BitSet[shape.ranks()];
        Arrays.setAll(parts, _ -> zeros(shape.windowBytes()));
        Arrays.setAll(unknown, _ -> new BitSet());
    }

    static MemorySegment zeros(long bytes) {
        return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
    }

    static MemorySegment pattern(long salt, long length) {
        byte[] bytes = new byte[Math.toIntExact(length)];
        new SplittableRandom(salt).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }

    static MemorySegment repeated(long word, int bytes) {
        long[] words = new long[bytes / Long.BYTES];
        Arrays.fill(words, word);
        return MemorySegment.ofArray(words);
    }

    /** Throws unless memory holds what the model says. */
    static void expect(String what, MemorySegment expected, MemorySegment actual) {
        Expect.within("the size of " + what, actual.byteSize(), expected.byteSize(), expected.byteSize());
        long at = expected.mismatch(actual);
        if (at >= 0) {
            throw new AssertionError(what + ": byte " + at + " of " + expected.byteSize() + " is "
                    + actual.get(ValueLayout.JAVA_BYTE, at) + ", but should be "
                    + expected.get(ValueLayout.JAVA_BYTE, at));
        }
    }

    /** Throws unless a rank's part holds every byte that is known. */
    void expectPart(int rank, MemorySegment actual) {
        int size = (int) parts[rank].byteSize();
        for (int start = unknown[rank].nextClearBit(0); start < size; ) {
            int gap = unknown[rank].nextSetBit(start);
            int end = gap < 0 ? size : gap;
            expect(
                    "its part of the window, from offset " + start,
                    parts[rank].asSlice(start, end - start),
                    actual.asSlice(start, end - start));
            start = unknown[rank].nextClearBit(end);
        }
    }

    void clear() {
        Arrays.stream(parts).forEach(part -> part.fill((byte) 0));
        Arrays.stream(unknown).forEach(BitSet::clear);
    }

    /** Notes that an operation has failed. */
    void forget(Access.Range range) {
        if (range.stores()) {
            int end = range.offset() + range.length();
            unknown[range.rank()].set(range.offset() & -Long.BYTES, (end + Long.BYTES - 1) & -Long.BYTES);
        }
    }

    boolean knows(Access.Range range) {
        int gap = unknown[range.rank()].nextSetBit(range.offset());
        return gap < 0 || gap >= range.offset() + range.length();
    }

    MemorySegment read(int rank, int offset, int length) {
        return zeros(length).copyFrom(parts[rank].asSlice(offset, length));
    }

    void write(int rank, int offset, MemorySegment bytes) {
        parts[rank].asSlice(offset).copyFrom(bytes);
    }

    long word(int rank, int offset) {
        return parts[rank].get(WORD, offset);
    }

    void word(int rank, int offset, long value) {
        parts[rank].set(WORD, offset, value);
    }
}
