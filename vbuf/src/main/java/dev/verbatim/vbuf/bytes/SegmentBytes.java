package dev.verbatim.vbuf.bytes;

import java.lang.foreign.MemorySegment;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.VanillaBytes;
import net.openhft.chronicle.bytes.render.StandardDecimaliser;
import net.openhft.chronicle.core.io.ReferenceOwner;

/** Chronicle's cursors over a {@link SegmentStore}, less the ways in which a borrower could detach or spoil them. */
final class SegmentBytes extends VanillaBytes<Void> {
    private final SegmentStore store;

    private SegmentBytes(SegmentStore store) {
        super(store, 0, 0);
        this.store = store;
        // A view follows its buffer from one owner thread to the next.
        singleThreadedCheckDisabled(true);
    }

    static SegmentBytes create() {
        return new SegmentBytes(new SegmentStore());
    }

    /** Widens the type here, since the verifier would load Chronicle along with any other class that did. */
    Bytes<?> asBytes() {
        return this;
    }

    void point(MemorySegment segment, long offset, long capacity, long contentBytes, boolean writable) {
        store.point(segment, offset, capacity, writable);
        readPosition = 0;
        writeLimit = capacity;
        uncheckedWritePosition(contentBytes);
        lenient(false);
        decimaliser(StandardDecimaliser.STANDARD);
    }

    /** Some of Chronicle's unchecked writers move the position before the store refuses them. */
    long contentBytes() {
        return Math.clamp(writePosition(), 0, store.capacity());
    }

    void revoke(Object history) {
        store.revoke(history);
    }

    @Override
    public long readPosition() {
        store.checkLive();
        return super.readPosition();
    }

    @Override
    public long writePosition() {
        store.checkLive();
        return super.writePosition();
    }

    @Override
    protected long writeOffsetPositionMoved(long adding, long advance) {
        store.checkWritable();
        return super.writeOffsetPositionMoved(adding, advance);
    }

    /** Chronicle asks for room for the longest number before it appends any; the store checks what is really written. */
    @Override
    public void ensureCapacity(long desiredCapacity) {
        store.checkLive();
    }

    /** The inherited method fails on any store but Chronicle's native one. */
    @Override
    public int byteCheckSum(int start, int end) {
        return store.byteCheckSum(start, end);
    }

    /** The inherited method turns every failure into an overflow. */
    @Override
    public VanillaBytes<Void> appendUtf8(CharSequence text) {
        store.checkWritable();
        return super.appendUtf8(text);
    }

    /** The inherited method turns every failure into a bad index. */
    @Override
    public VanillaBytes<Void> append(CharSequence text, int start, int end) {
        store.checkWritable();
        return start == end ? this : super.append(text, start, end);
    }

    @Override
    public Bytes<Void> unchecked(boolean unchecked) {
        store.checkLive();
        return this;
    }

    @Override
    @SuppressWarnings("rawtypes") // Chronicle declares it so.
    public void bytesStore(BytesStore other, long offset, long length) {
        throw new UnsupportedOperationException("a borrowed view cannot be pointed at other memory");
    }

    @Override
    public void reserve(ReferenceOwner owner) {
        store.reserve(owner);
    }

    @Override
    public boolean tryReserve(ReferenceOwner owner) {
        return store.tryReserve(owner);
    }

    @Override
    public void reserveTransfer(ReferenceOwner from, ReferenceOwner to) {
        store.reserve(to);
    }

    @Override
    public void release(ReferenceOwner owner) {
        store.release(owner);
    }

    @Override
    public void releaseLast(ReferenceOwner owner) {
        store.releaseLast(owner);
    }

    @Override
    public int refCount() {
        return store.refCount();
    }
}
