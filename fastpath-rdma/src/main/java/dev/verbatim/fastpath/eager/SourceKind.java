package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.bytes.BytesSource;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.openhft.chronicle.bytes.Bytes;

/** The types that users send from. Passing a kind beside its source, rather than wrapping it, saves an allocation. */
public enum SourceKind {
    SEGMENT,
    ARRAY,
    BUFFER,
    GATHER_LIST,
    BYTES;

    /** Copies bytes. For a buffer the offset is absolute; for Chronicle Bytes it counts from the read position. */
    @SuppressWarnings("IfChainToSwitch")
    public void copy(Object source, long offset, MemorySegment destination, long destinationOffset, int length) {
        // A switch would look the constant up in a table, which the compiler cannot fold.
        if (this == SEGMENT) {
            MemorySegment.copy((MemorySegment) source, offset, destination, destinationOffset, length);
        } else if (this == ARRAY) {
            MemorySegment.copy(source, (int) offset, destination, ValueLayout.JAVA_BYTE, destinationOffset, length);
        } else if (this == BUFFER) {
            copyBuffer((ByteBuffer) source, (int) offset, destination, destinationOffset, length);
        } else if (this == GATHER_LIST) {
            ((GatherList) source).copy(offset, destination, destinationOffset, length);
        } else {
            BytesSource.copy((Bytes<?>) source, offset, destination, destinationOffset, length);
        }
    }

    private static void copyBuffer(ByteBuffer source, int offset, MemorySegment destination, long at, int length) {
        boolean swapped = source.order() == ByteOrder.BIG_ENDIAN;
        int done = 0;
        for (; done <= length - Long.BYTES; done += Long.BYTES) {
            long word = source.getLong(offset + done);
            destination.set(Wire.LONG, at + done, swapped ? Long.reverseBytes(word) : word);
        }
        for (; done < length; done++) {
            destination.set(ValueLayout.JAVA_BYTE, at + done, source.get(offset + done));
        }
    }
}
