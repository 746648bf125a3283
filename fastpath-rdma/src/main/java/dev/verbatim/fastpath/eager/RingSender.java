package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Fills the mirror of a peer's ring. A slot is used again only when both its credit and its local completion are back.
 *
 * <p>Slots are taken in runs. A run stays on one rail, and only its last write asks for a completion, which stands for
 * the earlier ones. There are at least two runs, so that one can complete while the next is filled.
 */
public final class RingSender implements WorkListener {
    private final RingLayout layout;
    private final MemorySegment mirror;
    private final CreditAccount credits;
    private final boolean[] inFlight;
    private final int rails;
    private final int runSlots;
    private int next;

    public RingSender(RingLayout layout, MemorySegment mirror, int rails) {
        this.layout = layout;
        this.mirror = mirror;
        this.credits = new CreditAccount(layout.slots());
        this.inFlight = new boolean[layout.slots()];
        this.rails = rails;
        this.runSlots = Math.max(1, layout.slots() / Math.max(2, rails));
    }

    public RingLayout layout() {
        return layout;
    }

    public MemorySegment mirror() {
        return mirror;
    }

    public CreditAccount credits() {
        return credits;
    }

    public boolean hasRoom() {
        return credits.available() > 0 && !inFlight[next];
    }

    public int maxPacketBytes() {
        return layout.maxPacketBytes();
    }

    public long slotOffset() {
        return layout.slotOffset(next);
    }

    /** Returns where the bytes go in the mirror, if the next packet has one message. */
    public long messageOffset() {
        return packetOffset() + Header.BYTES + Records.HEADER_BYTES;
    }

    /** Returns where the next packet goes in the mirror. */
    public long packetOffset() {
        return layout.packetOffset(next);
    }

    /** Returns the rail of the next write. */
    public int rail() {
        return rails == 1 ? 0 : next / runSlots % rails;
    }

    /** Returns whether the next write must ask for a completion. */
    public boolean endsRun() {
        return (next + 1) % runSlots == 0 || next + 1 == layout.slots();
    }

    /** Puts the flags around the next packet, and returns its slot for the caller to write to the peer. */
    public int seal(int packetBytes) {
        assert hasRoom() && packetBytes <= maxPacketBytes();
        int slot = next;
        long flag = RingLayout.flag(packetBytes);
        mirror.set(Wire.LONG, layout.slotOffset(slot), flag);
        mirror.set(Wire.LONG, layout.packetOffset(slot) + packetBytes, flag);
        inFlight[slot] = true;
        credits.spend();
        next = layout.after(slot);
        return slot;
    }

    /** Notes that the device has finished reading a slot. */
    @Override
    public void completed(long slot, @Nullable Vbuf buffer) {
        inFlight[(int) slot] = false;
    }
}
