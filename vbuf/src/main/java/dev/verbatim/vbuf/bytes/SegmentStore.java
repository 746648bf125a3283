package dev.verbatim.vbuf.bytes;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.BytesUtil;
import net.openhft.chronicle.bytes.RandomDataInput;
import net.openhft.chronicle.bytes.algo.BytesStoreHash;
import net.openhft.chronicle.core.OS;
import org.jspecify.annotations.Nullable;

/**
 * A Chronicle store whose every access is a checked access to a segment. Chronicle's own pointer store skips bounds
 * checks and knows nothing of arenas. This one denies being direct memory, which keeps Chronicle off all its paths that
 * use raw addresses.
 *
 * <p>Volatile and ordered accesses are plain ones with fences, since Chronicle allows them at any alignment.
 */
final class SegmentStore extends SegmentRange implements BytesStore<SegmentStore, Void> {
    private static final VarHandle ATOMIC_INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle ATOMIC_LONG = ValueLayout.JAVA_LONG.varHandle();

    @Override
    public long start() {
        checkLive();
        return 0;
    }

    @Override
    public long capacity() {
        return liveLength();
    }

    @Override
    public boolean readWrite() {
        return isWritable();
    }

    @Override
    public boolean isDirectMemory() {
        return false;
    }

    @Override
    public boolean sharedMemory() {
        return false;
    }

    @Override
    public @Nullable Void underlyingObject() {
        return null;
    }

    @Override
    public long addressForRead(long offset) {
        throw noAddress();
    }

    @Override
    public long addressForWrite(long offset) {
        throw noAddress();
    }

    @Override
    public long addressForWritePosition() {
        throw noAddress();
    }

    @Override
    public BytesStore<SegmentStore, Void> copy() {
        SegmentStore copy = new SegmentStore();
        copy.point(MemorySegment.ofArray(range().toArray(JAVA_BYTE)), 0, capacity(), true);
        return copy;
    }

    @Override
    public byte readByte(long offset) {
        return segment().get(JAVA_BYTE, toRead(offset, Byte.BYTES));
    }

    @Override
    public short readShort(long offset) {
        return segment().get(JAVA_SHORT_UNALIGNED, toRead(offset, Short.BYTES));
    }

    @Override
    public int readInt(long offset) {
        return segment().get(JAVA_INT_UNALIGNED, toRead(offset, Integer.BYTES));
    }

    @Override
    public long readLong(long offset) {
        return segment().get(JAVA_LONG_UNALIGNED, toRead(offset, Long.BYTES));
    }

    @Override
    public float readFloat(long offset) {
        return Float.intBitsToFloat(readInt(offset));
    }

    @Override
    public double readDouble(long offset) {
        return Double.longBitsToDouble(readLong(offset));
    }

    @Override
    public byte readVolatileByte(long offset) {
        return (byte) acquired(readByte(offset));
    }

    @Override
    public short readVolatileShort(long offset) {
        return (short) acquired(readShort(offset));
    }

    @Override
    public int readVolatileInt(long offset) {
        return (int) acquired(readInt(offset));
    }

    @Override
    public long readVolatileLong(long offset) {
        return acquired(readLong(offset));
    }

    @Override
    public SegmentStore writeByte(long offset, byte value) {
        segment().set(JAVA_BYTE, toWrite(offset, Byte.BYTES), value);
        return this;
    }

    @Override
    public SegmentStore writeShort(long offset, short value) {
        segment().set(JAVA_SHORT_UNALIGNED, toWrite(offset, Short.BYTES), value);
        return this;
    }

    @Override
    public SegmentStore writeInt(long offset, int value) {
        segment().set(JAVA_INT_UNALIGNED, toWrite(offset, Integer.BYTES), value);
        return this;
    }

    @Override
    public SegmentStore writeLong(long offset, long value) {
        segment().set(JAVA_LONG_UNALIGNED, toWrite(offset, Long.BYTES), value);
        return this;
    }

    @Override
    public SegmentStore writeFloat(long offset, float value) {
        return writeInt(offset, Float.floatToRawIntBits(value));
    }

    @Override
    public SegmentStore writeDouble(long offset, double value) {
        return writeLong(offset, Double.doubleToRawLongBits(value));
    }

    @Override
    public SegmentStore writeOrderedInt(long offset, int value) {
        return releasing().writeInt(offset, value);
    }

    @Override
    public SegmentStore writeOrderedLong(long offset, long value) {
        return releasing().writeLong(offset, value);
    }

    @Override
    public SegmentStore writeVolatileByte(long offset, byte value) {
        return releasing().writeByte(offset, value).fenced();
    }

    @Override
    public SegmentStore writeVolatileShort(long offset, short value) {
        return releasing().writeShort(offset, value).fenced();
    }

    @Override
    public SegmentStore writeVolatileInt(long offset, int value) {
        return releasing().writeInt(offset, value).fenced();
    }

    @Override
    public SegmentStore writeVolatileLong(long offset, long value) {
        return releasing().writeLong(offset, value).fenced();
    }

    @Override
    public int peekUnsignedByte(long offset) {
        return inside(offset) ? readUnsignedByte(offset) : -1;
    }

    @Override
    public boolean compareAndSwapInt(long offset, int expected, int value) {
        return ATOMIC_INT.compareAndSet(segment(), toWrite(offset, Integer.BYTES), expected, value);
    }

    @Override
    public boolean compareAndSwapLong(long offset, long expected, long value) {
        return ATOMIC_LONG.compareAndSet(segment(), toWrite(offset, Long.BYTES), expected, value);
    }

    @Override
    public void testAndSetInt(long offset, int expected, int value) {
        if (!compareAndSwapInt(offset, expected, value)) {
            throw new IllegalStateException("expected " + expected + " at " + offset + ", not " + readInt(offset));
        }
    }

    @Override
    public long read(long offset, byte[] array, int arrayOffset, int length) {
        int count = (int) Math.min(length, capacity() - offset);
        MemorySegment.copy(segment(), JAVA_BYTE, toRead(offset, count), array, arrayOffset, count);
        return count;
    }

    void copyOut(long offset, MemorySegment destination, long destinationOffset, long length) {
        MemorySegment.copy(segment(), toRead(offset, length), destination, destinationOffset, length);
    }

    @Override
    public SegmentStore write(long offset, byte[] array, int arrayOffset, int length) {
        MemorySegment.copy(array, arrayOffset, segment(), JAVA_BYTE, toWrite(offset, length), length);
        return this;
    }

    @Override
    public void write(long offset, ByteBuffer buffer, int bufferOffset, int length) {
        long at = toWrite(offset, length);
        Objects.checkFromIndexSize(bufferOffset, length, buffer.limit());
        boolean swap = buffer.order() != ByteOrder.nativeOrder();
        int done = 0;
        for (; done <= length - Long.BYTES; done += Long.BYTES) {
            long value = buffer.getLong(bufferOffset + done);
            segment().set(JAVA_LONG_UNALIGNED, at + done, swap ? Long.reverseBytes(value) : value);
        }
        for (; done < length; done++) {
            segment().set(JAVA_BYTE, at + done, buffer.get(bufferOffset + done));
        }
    }

    @Override
    public SegmentStore write(long offset, RandomDataInput source, long position, long length) {
        long at = toWrite(offset, length);
        BytesSource.checkNotReleased(source);
        Objects.checkFromIndexSize(position, length, Math.max(source.realCapacity(), source.readLimit()));
        BytesSource.copyAt(source, position, segment(), at, length);
        return this;
    }

    @Override
    public long write8bit(long offset, BytesStore<?, ?> source) {
        long length = source.readRemaining();
        long at = BytesUtil.writeStopBit(this, offset, length);
        write(at, source, source.readPosition(), length);
        return at + length;
    }

    @Override
    public long write8bit(long offset, String text, int start, int length) {
        long at = BytesUtil.writeStopBit(this, offset, length);
        for (int index = 0; index < length; index++) {
            char character = text.charAt(start + index);
            writeByte(at + index, (byte) (character > 0xFF ? '?' : character));
        }
        return at + length;
    }

    @Override
    public void move(long from, long to, long length) {
        copyOut(from, segment(), toWrite(to, length), length);
    }

    @Override
    public void nativeRead(long offset, long address, long length) {
        long at = toRead(offset, length);
        for (long done = 0; done < length; done++) {
            OS.memory().writeByte(address + done, segment().get(JAVA_BYTE, at + done));
        }
    }

    @Override
    public void nativeWrite(long address, long offset, long length) {
        long at = toWrite(offset, length);
        for (long done = 0; done < length; done++) {
            segment().set(JAVA_BYTE, at + done, OS.memory().readByte(address + done));
        }
    }

    /** Writes {@code mantissa / 10^exponent} in decimal, from the last character back, once it is known to fit. */
    @Override
    public long appendAndReturnLength(long offset, boolean negative, long mantissa, int exponent, boolean pointZero) {
        int digits = 1;
        for (long rest = mantissa / 10; rest != 0; rest /= 10) {
            digits++;
        }
        long zeros = Math.max(0, -(long) exponent);
        long suffix = exponent > 0 ? 1 : zeros + (pointZero ? 2 : 0);
        long length = (negative ? 1 : 0) + Math.max(digits, exponent + 1L) + suffix;
        long first = toWrite(offset, length);
        long point = exponent > 0 ? length - exponent - 1 : pointZero ? length - 2 : -1;
        long lastDigit = exponent > 0 ? length - 1 : length - suffix - 1;
        long rest = mantissa;
        for (long index = length - 1; index >= 0; index--) {
            int character = '0';
            if (index == point) {
                character = '.';
            } else if (index == 0 && negative) {
                character = '-';
            } else if (index <= lastDigit) {
                character += (int) (rest % 10);
                rest /= 10;
            }
            segment().set(JAVA_BYTE, first + index, (byte) character);
        }
        return length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BytesStore<?, ?> store && contentEquals(store);
    }

    @Override
    public int hashCode() {
        return BytesStoreHash.hash32(this);
    }

    @Override
    public String toString() {
        return refCount() > 0 ? to8bitString() : "<ended view>";
    }

    private static long acquired(long value) {
        VarHandle.acquireFence();
        return value;
    }

    private SegmentStore releasing() {
        VarHandle.releaseFence();
        return this;
    }

    private SegmentStore fenced() {
        VarHandle.fullFence();
        return this;
    }

    private static UnsupportedOperationException noAddress() {
        return new UnsupportedOperationException("a bounded view gives out no address; use the buffer's segment");
    }
}
