package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Fills the mirror of a peer's ring. A slot is used again only when both its credit and its local completion are back.
 *
 * <p>Slots are taken in runs. A run stays on one rail, and only its last write asks for a completion, which stands for
 * the earlier ones. There are at least two runs, so that one can complete while the next is filled.
 */
public final class RingSender implements WorkListener {
    public final RingLayout layout;
    public final MemorySegment mirror;
    public final CreditAccount credits;

    private final boolean[] inFlight;
    private final int rails;
    private final int runSlots;
    private final int inlineBytes;
    private int next;

    /** Where in the mirror the next slot's bytes are being put together. */
    private long mirrorOffset;

    /** Whether the device has yet to read the mirror's first slot. */
    private boolean firstIsLent;

    /** The first slot after the run that the next is in, and the rail of that run. */
    private int runEnd;

    private int rail;

    public RingSender(RingLayout layout, MemorySegment mirror, int rails, int inlineBytes) {
        this.inlineBytes = inlineBytes;
        this.layout = layout;
        this.mirror = mirror;
        this.credits = new CreditAccount(layout.slots());
        this.inFlight = new boolean[layout.slots()];
        this.rails = rails;
        this.runSlots = Math.max(1, layout.slots() / Math.max(2, rails));
        this.runEnd = runSlots;
    }

    public boolean hasRoom() {
        return credits.available() > 0 && !inFlight[next];
    }

    public long slotOffset() {
        return layout.slotOffset(next);
    }

    /**
     * Begins a packet of at most some length, and returns where it goes in the mirror. One that will be posted inline is
     * copied by the post, so all those take the first slot, which then stays in the processor's cache.
     */
    public long begin(int packetBytes) {
        mirrorOffset = RingLayout.framedBytes(packetBytes) <= inlineBytes && !firstIsLent ? 0 : slotOffset();
        return packetOffset();
    }

    /** Begins a packet that has one message, and returns where that message's bytes go. */
    public long beginMessage(int length) {
        return begin(Records.packetSize(length)) + Records.packetSize(0);
    }

    public long mirrorOffset() {
        return mirrorOffset;
    }

    /** Returns where the packet that has been begun is in the mirror. */
    public long packetOffset() {
        return mirrorOffset + RingLayout.FLAG_BYTES;
    }

    /** Returns the rail of the next write. */
    public int rail() {
        return rail;
    }

    /** Returns whether the next write must ask for a completion. */
    public boolean endsRun() {
        return next + 1 == runEnd;
    }

    /** Puts the flags around the next packet, and returns its slot for the caller to write to the peer. */
    public int seal(int packetBytes) {
        assert hasRoom() && packetBytes <= layout.maxPacketBytes();
        int slot = next;
        long flag = RingLayout.flag(packetBytes);
        mirror.set(Wire.LONG, mirrorOffset, flag);
        mirror.set(Wire.LONG, packetOffset() + packetBytes, flag);
        firstIsLent |= slot == 0 && RingLayout.framedBytes(packetBytes) > inlineBytes;
        inFlight[slot] = true;
        credits.spend();
        next = layout.after(slot);
        if (slot + 1 == runEnd) {
            runEnd = Math.min(next + runSlots, layout.slots());
            rail = next / runSlots % rails;
        }
        return slot;
    }

    /** Notes that the device has finished reading a run, up to a slot. */
    @Override
    public void completed(long slot, @Nullable Vbuf buffer) {
        Arrays.fill(inFlight, (int) slot / runSlots * runSlots, (int) slot + 1, false);
        firstIsLent &= inFlight[0];
    }
}
