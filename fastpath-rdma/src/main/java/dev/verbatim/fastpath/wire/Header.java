package dev.verbatim.fastpath.wire;

import java.lang.foreign.MemorySegment;

/**
 * The first bytes of every packet. An instance holds a copy of one, since a peer can rewrite a ring slot at any time.
 */
public final class Header {
    public static final int BYTES = 16;

    private static final int FLAGS_SHIFT = 8;
    private static final int RAIL_SHIFT = 16;
    private static final int VERSION_SHIFT = 24;
    private static final int RING_HELD = 1;
    private static final PacketType[] TYPES = PacketType.values();

    private long first;
    private long second;

    /** Writes a header. */
    @SuppressWarnings("EnumOrdinal") // The samples of the wire format hold the order.
    public static void write(
            MemorySegment packet,
            long offset,
            PacketType type,
            int sequence,
            boolean ringHeld,
            int ringCredits,
            int creditRail,
            int railCredits) {
        int kind = (type.ordinal() + 1)
                | (ringHeld ? RING_HELD : 0) << FLAGS_SHIFT
                | creditRail << RAIL_SHIFT
                | Wire.VERSION << VERSION_SHIFT;
        packet.set(Wire.LONG, offset, pair(kind, sequence));
        packet.set(Wire.LONG, offset + Long.BYTES, pair(ringCredits, railCredits));
    }

    /** Reads the header of a packet that has {@code length} bytes. */
    public void read(MemorySegment packet, int length) {
        Wire.require(length >= BYTES, "a packet that is shorter than a header");
        first = packet.get(Wire.LONG, 0);
        second = packet.get(Wire.LONG, Long.BYTES);
        Wire.require(byteAt(VERSION_SHIFT) == Wire.VERSION, "a packet of another version");
        Wire.require((byteAt(FLAGS_SHIFT) & ~RING_HELD) == 0, "a packet with unknown flags");
        if (byteAt(0) < 1 || byteAt(0) > TYPES.length) {
            throw new ProtocolViolation("a packet of the unknown type " + byteAt(0));
        }
    }

    public PacketType type() {
        return TYPES[byteAt(0) - 1];
    }

    /** Returns the packet's place in the order or, for a fragment, that of its request. */
    public int sequence() {
        return (int) (first >>> Integer.SIZE);
    }

    /** Returns whether the user retains the ring slot that {@link #ringCredits()} stops at. */
    public boolean ringHeld() {
        return byteAt(FLAGS_SHIFT) == RING_HELD;
    }

    public int ringCredits() {
        return (int) second;
    }

    public int creditRail() {
        return byteAt(RAIL_SHIFT);
    }

    public int railCredits() {
        return (int) (second >>> Integer.SIZE);
    }

    private int byteAt(int shift) {
        return ((int) first >>> shift) & 0xFF;
    }

    private static long pair(int low, int high) {
        return Integer.toUnsignedLong(low) | (long) high << Integer.SIZE;
    }
}
