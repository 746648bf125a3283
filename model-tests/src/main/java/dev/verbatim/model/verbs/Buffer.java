package dev.verbatim.model.verbs;

import java.util.List;
import java.util.Objects;

/**
 * A range under the key of the region that was last registered in a slot. It may run a little past that region's end.
 *
 * @param slot from 0 to {@link #SLOTS} - 1
 * @param offset from the region's start
 * @param length in bytes
 * @param forged whether the key is replaced with one that opens nothing
 */
public record Buffer(int slot, int offset, int length, boolean forged) {
    /** The number of regions on each side. */
    public static final int SLOTS = 3;

    /** The size of every region. */
    public static final int REGION_BYTES = 2048;

    /** Unregistered bytes follow each region, so that an overrun shows. */
    static final int SLOT_BYTES = REGION_BYTES + 64;

    /** Checks that the range stays within the slot. */
    public Buffer {
        Objects.checkIndex(slot, SLOTS);
        Objects.checkFromIndexSize(offset, length, SLOT_BYTES);
    }

    static int totalBytes(List<Buffer> buffers) {
        return buffers.stream().mapToInt(Buffer::length).sum();
    }

    /** Returns the position in its side's memory. */
    int start() {
        return slot * SLOT_BYTES + offset;
    }

    int end() {
        return offset + length;
    }

    boolean overruns() {
        return end() > REGION_BYTES;
    }

    boolean overlaps(Buffer other) {
        return slot == other.slot && offset < other.end() && other.offset < end();
    }

    Buffer first(int bytes) {
        return new Buffer(slot, offset, Math.min(bytes, length), forged);
    }

    Buffer last(int bytes) {
        return bytes >= length ? this : new Buffer(slot, end() - bytes, bytes, forged);
    }

    @Override
    public String toString() {
        return (forged ? "forged " : "") + "r" + slot + "[" + offset + "+" + length + "]";
    }
}
