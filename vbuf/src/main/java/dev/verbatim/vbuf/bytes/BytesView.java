package dev.verbatim.vbuf.bytes;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Lends out a Chronicle {@link Bytes} over one range of a segment at a time. It has one owner thread at a time.
 *
 * {@snippet :
 * try {
 *     handler.accept(view.forReading(ring, slotOffset, length));
 * } finally {
 *     view.revoke();
 * }
 * }
 *
 * <p>Position 0 is the start of the range. Every access, through {@code bytesStore()} and derived views too, is checked
 * against the range, and throws {@code BufferUnderflowException} or {@code BufferOverflowException} outside it, {@code
 * ReadOnlyBufferException} for a write to a read-only view, and {@code IllegalStateException} once the view is revoked
 * or the arena closed. A raw address would escape those checks, so the view says that it is not direct memory and {@code
 * addressForRead} throws. Reference counting on it does nothing.
 *
 * <p>Chronicle is loaded when the first view is opened. After that, opening allocates nothing, unless views are fresh.
 */
public final class BytesView {
    private final boolean fresh;
    private @Nullable SegmentBytes current;
    private boolean open;

    /**
     * Creates a lender with no view open.
     *
     * @param fresh whether each view is a new object, so that an old one goes on throwing after the next is opened;
     *     pass {@link dev.verbatim.verbs.Host#checksHazards()}
     */
    public BytesView(boolean fresh) {
        this.fresh = fresh;
    }

    /**
     * Opens a read-only view in which the whole range is readable, and revokes the one before.
     *
     * @throws IndexOutOfBoundsException if the range is outside the segment
     */
    public Bytes<?> forReading(MemorySegment segment, long offset, long length) {
        return open(segment, offset, length, length, false);
    }

    /** Opens an empty, writable view, as {@link #forAppending} does with no content. */
    public Bytes<?> forWriting(MemorySegment segment, long offset, long capacity) {
        return forAppending(segment, offset, capacity, 0);
    }

    /**
     * Opens a writable view that reads the first {@code contentBytes} and writes after them, and revokes the one before.
     *
     * @throws IndexOutOfBoundsException if the range is outside the segment, or the content outside the range
     * @throws IllegalArgumentException if the segment is read-only
     */
    public Bytes<?> forAppending(MemorySegment segment, long offset, long capacity, long contentBytes) {
        if (segment.isReadOnly()) {
            throw new IllegalArgumentException("a read-only segment has no writable view; use forReading");
        }
        return open(segment, offset, capacity, contentBytes, true);
    }

    /** Returns whether a view is open. */
    public boolean isOpen() {
        return open;
    }

    /**
     * Returns the open view, with its positions as they are.
     *
     * @throws IllegalStateException if there is none
     */
    public Bytes<?> bytes() {
        return opened().asBytes();
    }

    /**
     * Returns the open view's write position, which is where its content ends.
     *
     * @throws IllegalStateException if there is none
     */
    public long contentBytes() {
        return opened().contentBytes();
    }

    /** Ends the open view, if there is one. */
    public void revoke() {
        revoke("");
    }

    /** Ends the open view, if there is one. The text of {@code history} is appended to what the view throws from now on. */
    public void revoke(Object history) {
        if (open) {
            opened().revoke(history);
            open = false;
        }
    }

    private Bytes<?> open(MemorySegment segment, long offset, long capacity, long contentBytes, boolean writable) {
        Objects.checkFromIndexSize(offset, capacity, segment.byteSize());
        Objects.checkFromIndexSize(0, contentBytes, capacity);
        revoke();
        if (current == null || fresh) {
            current = SegmentBytes.create();
        }
        current.point(segment, offset, capacity, contentBytes, writable);
        open = true;
        return current.asBytes();
    }

    private SegmentBytes opened() {
        if (!open || current == null) {
            throw new IllegalStateException("no view is open");
        }
        return current;
    }
}
