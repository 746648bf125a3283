package dev.verbatim.fastpath.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/** What all layouts share. */
public final class Wire {
    public static final int VERSION = 1;
    public static final int MAX_RAILS = 8;

    /** Where sequence numbers and credit counts start: just short of the sign change, so that every channel meets it. */
    public static final int ORIGIN = Integer.MAX_VALUE - 15;

    /** The immediate data of the empty WRITE that disconnects a channel which has no connection manager. No slot has it. */
    public static final int DISCONNECT = -2;

    public static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    public static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private static final byte[] ZEROS = new byte[4096];

    private Wire() {}

    /** Refuses what a peer has sent, unless it keeps a rule. The compiler would not inline a method of the exception. */
    public static void require(boolean kept, String otherwise) {
        if (!kept) {
            throw new ProtocolViolation(otherwise);
        }
    }

    /** Does as {@link Objects#checkFromIndexSize(long, long, long)} does, which the compiler would not inline. */
    public static long checkRange(long offset, long count, long size) {
        return (offset | count) >= 0 && count <= size - offset
                ? offset
                : Objects.checkFromIndexSize(offset, count, size);
    }

    /** Rounds up to a multiple of 8. */
    public static int padded(int bytes) {
        return (bytes + Long.BYTES - 1) & -Long.BYTES;
    }

    /** Zeroes a range by copying, since a slice to fill would be allocated. */
    public static void zero(MemorySegment memory, long offset, long bytes) {
        for (long done = 0; done < bytes; done += ZEROS.length) {
            int part = (int) Math.min(ZEROS.length, bytes - done);
            MemorySegment.copy(ZEROS, 0, memory, ValueLayout.JAVA_BYTE, offset + done, part);
        }
    }

    static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
