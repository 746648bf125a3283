package dev.verbatim.fastpath.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes after a packet's header, over which a flyweight lies. They are a copy, which no peer can rewrite. */
public abstract sealed class Body permits Control, Rts {
    /** What the smallest buffer leaves after a header. */
    private static final int MAX_BYTES = 240;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    byte[] bytes = new byte[16];
    int size;

    /** Takes the body of a packet that has {@code length} bytes in all, or throws if it is malformed. */
    public final void read(MemorySegment packet, int length) {
        load(packet, Header.BYTES, length - Header.BYTES);
    }

    /** Puts it after the header of a packet. */
    public final void write(MemorySegment packet) {
        MemorySegment.copy(bytes, 0, packet, ValueLayout.JAVA_BYTE, Header.BYTES, size);
    }

    public final int packetBytes() {
        return Header.BYTES + size;
    }

    public final byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Body that && Arrays.equals(toBytes(), that.toBytes());
    }

    @Override
    public final int hashCode() {
        return Arrays.hashCode(toBytes());
    }

    /** Checks the fields, and returns where the last one ends. */
    abstract int check();

    final void load(MemorySegment source, long offset, int count) {
        Wire.require(count <= MAX_BYTES, "a packet with bytes left over");
        size = 0;
        append(count);
        MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, bytes, 0, count);
        Wire.require(has(check()) == size, "a packet with bytes left over");
    }

    final byte byteAt(int at) {
        has(at + Byte.BYTES);
        return bytes[at];
    }

    final int intAt(int at) {
        has(at + Integer.BYTES);
        return (int) INT.get(bytes, at);
    }

    final long longAt(int at) {
        has(at + Long.BYTES);
        return (long) LONG.get(bytes, at);
    }

    final boolean flagAt(int at) {
        Wire.require((byteAt(at) & ~1) == 0, "a flag that is neither 0 nor 1");
        return bytes[at] == 1;
    }

    final int railCountAt(int at) {
        int count = byteAt(at);
        Wire.require(count >= 0 && count <= Wire.MAX_RAILS, "a list for more rails than there can be");
        return count;
    }

    final void putByte(int value) {
        int at = append(Byte.BYTES);
        bytes[at] = (byte) value;
    }

    final void putFlag(boolean value) {
        putByte(value ? 1 : 0);
    }

    final void putInt(int value) {
        int at = append(Integer.BYTES);
        INT.set(bytes, at, value);
    }

    final void putLong(long value) {
        int at = append(Long.BYTES);
        LONG.set(bytes, at, value);
    }

    final int has(int end) {
        Wire.require(end <= size, "a packet that is cut short or has a field out of range");
        return end;
    }

    private int append(int count) {
        if (size + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + count));
        }
        size += count;
        return size - count;
    }
}
