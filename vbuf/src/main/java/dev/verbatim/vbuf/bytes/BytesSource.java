package dev.verbatim.vbuf.bytes;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.util.Objects;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.RandomDataInput;

/**
 * Gets at the readable content of any Chronicle {@code Bytes} or {@code BytesStore}, from its read position to its read
 * limit, without moving either. A source that has been released throws {@code IllegalStateException}.
 */
public final class BytesSource {
    private BytesSource() {}

    /**
     * Copies part of the content, and allocates nothing.
     *
     * @param skip how far past the read position to start
     * @throws IndexOutOfBoundsException if the range is outside the content or the destination
     * @throws IllegalArgumentException if the destination is read-only
     */
    public static void copy(BytesStore<?, ?> source, long skip, MemorySegment destination, long offset, long length) {
        checkNotReleased(source);
        Objects.checkFromIndexSize(skip, length, source.realReadRemaining());
        Objects.checkFromIndexSize(offset, length, destination.byteSize());
        copyAt(source, source.readPosition() + skip, destination, offset, length);
    }

    /** Copies from an absolute position. The caller has checked both ranges. */
    static void copyAt(RandomDataInput source, long position, MemorySegment destination, long offset, long length) {
        if (length == 0) {
            return;
        }
        BytesStore<?, ?> store = source instanceof BytesStore<?, ?> bytes ? bytes.bytesStore() : null;
        if (store instanceof SegmentStore view) {
            view.copyOut(position, destination, offset, length);
        } else if (store != null && store.underlyingObject() instanceof byte[] array) {
            MemorySegment.copy(
                    array,
                    Math.toIntExact(position),
                    destination,
                    ValueLayout.JAVA_BYTE,
                    offset,
                    Math.toIntExact(length));
        } else if (store != null
                && store.isDirectMemory()
                && destination.isNative()
                && store.inside(position, length)) {
            // The first byte goes through the segment, which throws if it is closed, read-only or another thread's.
            destination.set(ValueLayout.JAVA_BYTE, offset, store.readByte(position));
            try {
                store.nativeRead(position, destination.address() + offset, length);
            } finally {
                Reference.reachabilityFence(destination);
            }
        } else {
            long done = 0;
            for (; done <= length - Long.BYTES; done += Long.BYTES) {
                destination.set(ValueLayout.JAVA_LONG_UNALIGNED, offset + done, source.readLong(position + done));
            }
            for (; done < length; done++) {
                destination.set(ValueLayout.JAVA_BYTE, offset + done, source.readByte(position + done));
            }
        }
    }

    static void checkNotReleased(RandomDataInput source) {
        if (source.refCount() <= 0) {
            throw new IllegalStateException("the source Bytes has been released");
        }
    }
}
