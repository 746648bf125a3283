package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** Finds packets in a ring, and earns credit for the run of released slots at its tail. */
public final class RingReceiver {
    /** What {@link #poll} returns if no packet is complete. */
    public static final int NONE = -1;

    private static final int START_BYTES = 128;

    private static final byte FREE = 0;
    private static final byte ARRIVED = 1;
    private static final byte RETAINED = 2;
    private static final byte RELEASED = 3;

    public final RingLayout layout;
    public final MemorySegment memory;
    public final CreditLedger ledger;

    private final boolean clears;
    private final byte[] states;

    /** The start of each slot, where a short packet lies. Filling a segment is quick, but slicing one would allocate. */
    private final MemorySegment[] starts;

    private final int[] packetBytes;
    private int next;
    private long nextOffset;
    private int tail;
    private int inUse;
    private boolean holdReported;

    /**
     * @param memory zeroed, and aligned to 8 bytes
     * @param clears whether to zero what a packet used, without which its bytes could later pass for a tail flag
     */
    public RingReceiver(RingLayout layout, MemorySegment memory, boolean clears) {
        this.layout = layout;
        this.memory = memory;
        this.clears = clears;
        this.ledger = new CreditLedger(layout.slots());
        this.states = new byte[layout.slots()];
        this.packetBytes = new int[layout.slots()];
        this.starts = new MemorySegment[layout.slots()];
        Arrays.setAll(
                starts, slot -> memory.asSlice(layout.slotOffset(slot), Math.min(START_BYTES, layout.slotBytes())));
    }

    /** Returns whether {@link #poll} may find something. A loop that asks needs a fence in each round. */
    public boolean hasHeadFlag() {
        return memory.get(Wire.LONG, nextOffset) != 0;
    }

    /** Takes the next slot if both its flags are there. */
    public int poll() {
        int slot = next;
        long head = memory.get(Wire.LONG, nextOffset);
        if (head == 0 || states[slot] != FREE) {
            return NONE;
        }
        int length = layout.packetBytes(head);
        long end = memory.get(Wire.LONG, nextOffset + RingLayout.FLAG_BYTES + length);
        if (end == 0) {
            return NONE;
        }
        Wire.require(end == head, "a ring slot whose flags differ");
        take(slot, length);
        next = layout.after(slot);
        nextOffset = layout.slotOffset(next);
        // The packet must not be read before its flags.
        VarHandle.acquireFence();
        return slot;
    }

    /** Takes a slot that a completion has announced. Writes on different rails complete in any order. */
    public void arrive(int slot) {
        Wire.require(
                slot >= 0 && slot < states.length && states[slot] == FREE, "a write to a ring slot that is not free");
        take(slot, layout.packetBytes(memory.get(Wire.LONG, layout.slotOffset(slot))));
    }

    public int packetBytes(int slot) {
        return packetBytes[slot];
    }

    /** Notes that the user keeps a slot's message beyond its delivery. */
    public void retain(int slot) {
        states[slot] = RETAINED;
    }

    public void release(int slot) {
        assert states[slot] == ARRIVED || states[slot] == RETAINED;
        int bytes = RingLayout.framedBytes(packetBytes[slot]);
        if (clears && bytes <= START_BYTES) {
            starts[slot].fill((byte) 0);
        } else if (clears) {
            Wire.zero(memory, layout.slotOffset(slot), bytes);
        }
        states[slot] = RELEASED;
        inUse--;
        while (states[tail] == RELEASED) {
            states[tail] = FREE;
            ledger.release();
            holdReported = false;
            tail = layout.after(tail);
        }
    }

    /** Returns whether any slot has been taken and not released. */
    public boolean isInUse() {
        return inUse > 0;
    }

    /** Returns whether the sender needs a packet: for credit, or to learn that none is coming soon. */
    public boolean isReportDue() {
        return ledger.isDue() || (ledger.senderIsOut() && states[tail] == RETAINED && !holdReported);
    }

    /** Returns, for a packet that is about to be posted, whether the user's retention stops the credit. */
    public boolean reportHold() {
        holdReported = states[tail] == RETAINED;
        return holdReported;
    }

    private void take(int slot, int length) {
        ledger.arrive();
        states[slot] = ARRIVED;
        packetBytes[slot] = length;
        inUse++;
    }
}
