package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ring that a peer may offer, and the mirror from which it is written. */
public final class OutgoingRing implements WorkListener {
    /** The most that a peer's offer makes this side pin, unless its own rings are larger. */
    private static final long MAX_MIRROR_BYTES = 4 << 20;

    private final Link link;
    private boolean offered;
    private @Nullable Accepted ring;
    private boolean wakeNext;

    private record Accepted(RingSender sender, PinnedMemory mirror, List<RemoteRegion> regions, boolean immediate) {}

    public OutgoingRing(Link link) {
        this.link = link;
    }

    public void onOffer(Control.RingOffer offer) {
        RingLayout layout = new RingLayout(offer.slots(), offer.slotBytes());
        Wire.require(!offered, "a second ring");
        Wire.require(
                offer.regions().size() == link.rails().size()
                        && offer.regions().getFirst().length() == layout.bytes(),
                "a ring whose regions do not match its rails and slots");
        offered = true;
        EndpointConfig config = link.resources().config();
        long ownBytes = (long) config.get(Setting.RING_SLOTS) * config.get(Setting.RING_SLOT_BYTES);
        PinnedMemory mirror = ownBytes > 0 && layout.bytes() <= Math.max(ownBytes, MAX_MIRROR_BYTES)
                ? link.resources().ringMemory().tryAllocate(layout.bytes(), Access.setOf())
                : null;
        if (mirror != null) {
            RingSender sender =
                    new RingSender(layout, mirror.segment(), link.rails().size());
            ring = new Accepted(sender, mirror, offer.regions(), offer.immediate());
            link.credits().outgoingRing(sender.credits());
        }
        link.control(new Control.RingAnswer(mirror != null));
    }

    public void onPark(Control.RingPark park) {
        // The request may have crossed a refusal.
        if (ring != null) {
            wakeNext = true;
            link.control(link.reused()
                    .ringParked(park.round(), ring.sender().credits().spent()));
        }
    }

    /** Returns the number of slots; 0 without a ring. */
    public int slots() {
        return ring == null ? 0 : ring.sender().layout().slots();
    }

    /** Returns whether there is a ring whose slots are large enough, and the next message may take any rail. */
    public boolean fits(int packetBytes) {
        return ring != null
                && !link.isBehindWrite()
                && packetBytes <= ring.sender().layout().maxPacketBytes();
    }

    /** Returns whether such a packet can be posted now. */
    public boolean takes(int packetBytes) {
        return fits(packetBytes)
                && sender().hasRoom()
                && link.rails().get(sender().rail()).hasRoom();
    }

    public MemorySegment mirror() {
        return sender().mirror();
    }

    /** Returns where the next packet goes in the mirror. */
    public long packetOffset() {
        return sender().packetOffset();
    }

    /** Writes the next slot to the peer. The caller has filled in the packet after its header. */
    public void post(int sequence, int packetBytes) {
        Accepted accepted = requireNonNull(ring);
        RingSender sender = accepted.sender();
        Rail rail = link.rails().get(sender.rail());
        boolean awaited = sender.endsRun();
        link.credits().stamp(sender.mirror(), sender.packetOffset(), PacketType.MESSAGES, sequence);
        int slot = sender.seal(packetBytes);
        rail.writeSlot(
                accepted.mirror().region(rail.hca()),
                sender.layout().slotOffset(slot),
                RingLayout.framedBytes(packetBytes),
                accepted.regions().get(rail.index()),
                accepted.immediate() || wakeNext ? slot : Rail.NO_IMMEDIATE,
                awaited,
                this,
                slot);
        rail.markMessages();
        wakeNext = false;
    }

    @Override
    public void completed(long slot, @Nullable Vbuf buffer) {
        sender().completed((int) slot);
    }

    /** Frees the mirror. The rails must have been destroyed. */
    public void free() {
        if (ring != null) {
            link.resources().ringMemory().free(ring.mirror());
            ring = null;
        }
    }

    private RingSender sender() {
        return requireNonNull(ring).sender();
    }
}
