package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;

/**
 * Where things are in a ring. A slot holds a head flag, a packet whose length is a multiple of 8, and a tail flag. Both
 * flags are one word: a mark above the packet's length.
 */
public record RingLayout(int slots, int slotBytes) {
    public static final int FLAG_BYTES = Long.BYTES;

    private static final long MARK = 0x474E_4952L << Integer.SIZE;
    private static final int LEAST_SLOT_BYTES = 64;

    public RingLayout {
        Wire.require(
                slots >= 1 && slotBytes >= LEAST_SLOT_BYTES && slotBytes % Long.BYTES == 0,
                "a ring of an impossible shape");
    }

    public long bytes() {
        return (long) slots * slotBytes;
    }

    public int maxPacketBytes() {
        return slotBytes - 2 * FLAG_BYTES;
    }

    public long slotOffset(int slot) {
        return (long) slot * slotBytes;
    }

    /** Returns how many bytes of a slot a packet uses. */
    public static int framedBytes(int packetBytes) {
        return packetBytes + 2 * FLAG_BYTES;
    }

    int after(int slot) {
        return slot + 1 == slots ? 0 : slot + 1;
    }

    static long flag(int packetBytes) {
        return MARK | packetBytes;
    }

    int packetBytes(long flag) {
        long length = flag - MARK;
        Wire.require(
                length > 0 && length <= maxPacketBytes() && (length & (Long.BYTES - 1)) == 0,
                "a ring slot with a bad flag");
        return (int) length;
    }
}
