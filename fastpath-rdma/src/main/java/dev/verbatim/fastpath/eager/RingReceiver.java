package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds packets in a ring, and earns credit for the run of released slots at its tail. */
public final class RingReceiver {
    private static final byte FREE = 0;
    private static final byte ARRIVED = 1;
    private static final byte RETAINED = 2;
    private static final byte RELEASED = 3;

    public final CreditLedger ledger;

    final RingSlot[] slots;

    private final RingLayout layout;
    private final MemorySegment memory;
    private final boolean clears;
    private int next;
    private long nextOffset;
    private int tail;
    private int inUse;
    private boolean tailRetained;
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
        this.slots = new RingSlot[layout.slots()];
        Arrays.setAll(slots, index -> new RingSlot(layout, memory, index));
    }

    /** Returns whether {@link #poll} may find something. A loop that asks needs a fence in each round. */
    public boolean hasHeadFlag() {
        return memory.get(Wire.LONG, nextOffset) != 0;
    }

    /** Takes the next slot if both its flags are there. */
    public @Nullable RingSlot poll() {
        RingSlot slot = slots[next];
        long head = memory.get(Wire.LONG, nextOffset);
        if (head == 0 || slot.state != FREE) {
            return null;
        }
        int length = layout.packetBytes(head);
        long end = memory.get(Wire.LONG, nextOffset + RingLayout.FLAG_BYTES + length);
        if (end == 0) {
            return null;
        }
        Wire.require(end == head, "a ring slot whose flags differ");
        take(slot, length);
        next = layout.after(next);
        nextOffset = layout.slotOffset(next);
        // The packet must not be read before its flags.
        VarHandle.acquireFence();
        return slot;
    }

    /** Takes a slot that a completion has announced. Writes on different rails complete in any order. */
    public RingSlot arrive(int index) {
        Wire.require(
                index >= 0 && index < slots.length && slots[index].state == FREE,
                "a write to a ring slot that is not free");
        RingSlot slot = slots[index];
        take(slot, layout.packetBytes(memory.get(Wire.LONG, slot.offset)));
        return slot;
    }

    /** Notes that the user keeps a slot's message beyond its delivery. */
    public void retain(RingSlot slot) {
        slot.state = RETAINED;
        tailRetained = slots[tail].state == RETAINED;
    }

    public void release(RingSlot slot) {
        assert slot.state == ARRIVED || slot.state == RETAINED;
        int bytes = RingLayout.framedBytes(slot.length);
        if (clears && bytes <= RingSlot.START_BYTES) {
            slot.start.fill((byte) 0);
        } else if (clears) {
            Wire.zero(memory, slot.offset, bytes);
        }
        slot.state = RELEASED;
        inUse--;
        RingSlot oldest = slots[tail];
        while (oldest.state == RELEASED) {
            oldest.state = FREE;
            ledger.release();
            holdReported = false;
            tail = layout.after(tail);
            oldest = slots[tail];
        }
        tailRetained = oldest.state == RETAINED;
    }

    /** Returns whether any slot has been taken and not released. */
    public boolean isInUse() {
        return inUse > 0;
    }

    /** Returns whether the sender needs a packet: for credit, or to learn that none is coming soon. */
    public boolean isReportDue() {
        return ledger.isDue() || (tailRetained && !holdReported && ledger.senderIsOut());
    }

    /** Returns, for a packet that is about to be posted, whether the user's retention stops the credit. */
    public boolean reportHold() {
        holdReported = tailRetained;
        return holdReported;
    }

    private void take(RingSlot slot, int length) {
        ledger.arrive();
        slot.state = ARRIVED;
        slot.length = length;
        inUse++;
    }
}
