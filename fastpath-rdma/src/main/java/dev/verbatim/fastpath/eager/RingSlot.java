package dev.verbatim.fastpath.eager;

import java.lang.foreign.MemorySegment;

/** A slot of an incoming ring, which stands for each packet that is written there. */
public final class RingSlot extends Packet {
    static final int START_BYTES = 128;

    /** Where the slot begins in its ring. */
    final long offset;

    /** Its start, where a short packet lies. Filling a segment is quick, but slicing one would allocate. */
    final MemorySegment start;

    byte state;

    RingSlot(RingLayout layout, MemorySegment ring, int index) {
        offset = layout.slotOffset(index);
        start = ring.asSlice(offset, Math.min(START_BYTES, layout.slotBytes()));
        memory = ring.asSlice(offset + RingLayout.FLAG_BYTES, layout.maxPacketBytes());
    }
}
