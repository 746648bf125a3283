package dev.verbatim.fastpath.wire;

import java.lang.foreign.MemorySegment;

/** The layout of one small message in a packet: length, tag, bytes, and zeros up to a multiple of 8. */
public final class Records {
    public static final int HEADER_BYTES = 8;

    // A FRAGMENT has instead an offset in a large message, and then bytes.
    public static final int FRAGMENT_OFFSET_AT = Header.BYTES;
    public static final int FRAGMENT_BYTES_AT = FRAGMENT_OFFSET_AT + Long.BYTES;

    private Records() {}

    /** Returns the room that a message takes. */
    public static int size(int length) {
        return HEADER_BYTES + Wire.padded(length);
    }

    /** Returns the length of a packet that has one message. */
    public static int packetSize(int length) {
        return Header.BYTES + size(length);
    }

    /** Writes what surrounds a message's bytes. Left alone, the padding would show a peer another peer's data. */
    public static void frame(MemorySegment packet, long offset, int tag, int length) {
        packet.set(Wire.LONG, offset, length | (long) tag << Integer.SIZE);
        int tail = length & (Long.BYTES - 1);
        if (tail != 0) {
            long last = offset + HEADER_BYTES + length - tail;
            packet.set(Wire.LONG, last, packet.get(Wire.LONG, last) & ((1L << (tail * Byte.SIZE)) - 1));
        }
    }

    /** Reads the length and the tag of a message that must end by {@code end}, as one word. */
    public static long read(MemorySegment packet, long offset, long end) {
        Wire.require(end - offset >= HEADER_BYTES, "a packet that ends inside a message's header");
        long frame = packet.get(Wire.LONG, offset);
        Wire.require(
                length(frame) >= 0 && length(frame) <= ((end - offset - HEADER_BYTES) & -Long.BYTES),
                "a message that is longer than its packet");
        return frame;
    }

    public static int length(long frame) {
        return (int) frame;
    }

    public static int tag(long frame) {
        return (int) (frame >>> Integer.SIZE);
    }
}
