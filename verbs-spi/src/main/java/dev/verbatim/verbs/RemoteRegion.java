package dev.verbatim.verbs;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A peer's memory, as a WRITE, READ or atomic names it. The peer's device checks every access, whatever this says.
 *
 * @param address the first byte, as the peer's device knows it; unsigned
 * @param length the number of bytes
 * @param key the remote key
 */
public record RemoteRegion(long address, long length, int key) {
    /** The length of the byte form. */
    public static final int BYTES = 21;

    /** Checks that the length is not negative and that the range does not wrap around. */
    public RemoteRegion {
        if (length < 0 || Long.compareUnsigned(address + length, address) < 0) {
            throw new IllegalArgumentException(
                    "a remote region cannot have " + length + " bytes at 0x" + Long.toHexString(address));
        }
    }

    /**
     * Returns a part of this region. The key still opens all of it; use a {@link MemoryWindow} to grant less.
     *
     * @throws IndexOutOfBoundsException if the part is not inside
     */
    public RemoteRegion slice(long offset, long sliceLength) {
        return new RemoteRegion(address + Objects.checkFromIndexSize(offset, sliceLength, length), sliceLength, key);
    }

    /** Returns the versioned byte form. */
    public byte[] toBytes() {
        return ByteForm.writer(BYTES)
                .putLong(address)
                .putLong(length)
                .putInt(key)
                .array();
    }

    /**
     * Reads the byte form.
     *
     * @throws IllegalArgumentException if its length, its version or a field is wrong
     */
    public static RemoteRegion fromBytes(byte[] bytes) {
        ByteBuffer in = ByteForm.reader("a remote region", bytes, BYTES);
        return new RemoteRegion(in.getLong(), in.getLong(), in.getInt());
    }

    @Override
    public String toString() {
        return length + " bytes at 0x" + Long.toHexString(address) + " with rkey 0x" + Integer.toHexString(key);
    }
}
