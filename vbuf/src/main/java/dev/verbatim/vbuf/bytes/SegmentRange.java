package dev.verbatim.vbuf.bytes;

import java.lang.foreign.MemorySegment;
import java.nio.ReadOnlyBufferException;
import net.openhft.chronicle.bytes.util.DecoratedBufferOverflowException;
import net.openhft.chronicle.bytes.util.DecoratedBufferUnderflowException;
import net.openhft.chronicle.core.io.ReferenceChangeListener;
import net.openhft.chronicle.core.io.ReferenceCounted;
import net.openhft.chronicle.core.io.ReferenceOwner;

/** The bounds and the lifetime of a view. The lender decides that lifetime, so a borrower's references do not count. */
abstract class SegmentRange implements ReferenceCounted {
    private MemorySegment segment = MemorySegment.NULL;
    private long base;
    private long length;
    private boolean writable;
    private boolean live = true;
    private Object history = "";

    final void point(MemorySegment newSegment, long newBase, long newLength, boolean newWritable) {
        segment = newSegment;
        base = newBase;
        length = newLength;
        writable = newWritable;
        live = true;
    }

    final void revoke(Object newHistory) {
        history = newHistory;
        live = false;
        segment = MemorySegment.NULL;
    }

    final MemorySegment segment() {
        return segment;
    }

    final MemorySegment range() {
        return segment.asSlice(toRead(0, length), length);
    }

    final long liveLength() {
        checkLive();
        return length;
    }

    final boolean isWritable() {
        return writable;
    }

    /** Checks a read, and returns where in the segment it starts. */
    final long toRead(long offset, long bytes) {
        checkLive();
        if (isOutside(offset, bytes)) {
            throw new DecoratedBufferUnderflowException(describe("read", offset, bytes));
        }
        return base + offset;
    }

    /** Checks a write, and returns where in the segment it starts. */
    final long toWrite(long offset, long bytes) {
        checkWritable();
        if (isOutside(offset, bytes)) {
            throw new DecoratedBufferOverflowException(describe("write", offset, bytes));
        }
        return base + offset;
    }

    final void checkLive() {
        if (!live) {
            throw new IllegalStateException(
                    "this Bytes view has ended: its buffer was released or its lifetime is over;"
                            + " copy what you need before that" + history);
        }
    }

    final void checkWritable() {
        checkLive();
        if (!writable) {
            throw new ReadOnlyBufferException();
        }
    }

    @Override
    public final void reserve(ReferenceOwner owner) {
        checkLive();
    }

    @Override
    public final boolean tryReserve(ReferenceOwner owner) {
        return live;
    }

    @Override
    public final void release(ReferenceOwner owner) {}

    /** Chronicle calls this on a source with no references, to have it throw. */
    @Override
    public final void releaseLast(ReferenceOwner owner) {
        checkLive();
    }

    @Override
    public final int refCount() {
        return live ? 1 : 0;
    }

    @Override
    public final void addReferenceChangeListener(ReferenceChangeListener listener) {}

    @Override
    public final void removeReferenceChangeListener(ReferenceChangeListener listener) {}

    private boolean isOutside(long offset, long bytes) {
        return (offset | bytes) < 0 || offset > length - bytes;
    }

    private String describe(String access, long offset, long bytes) {
        return "cannot " + access + " " + bytes + " bytes at " + offset + " in a view of " + length;
    }
}
