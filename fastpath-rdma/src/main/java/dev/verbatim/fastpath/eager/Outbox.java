package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sends a channel's packets in order: by the peer's ring if it can, else by send/receive, else later.
 *
 * <p>A ring is usually full because its reader is busy, and then send/receive would only take a stream off the faster path.
 * So just a few packets overflow, and the rest wait for the ring, unless the peer says that its user is holding it.
 */
public final class Outbox {
    /** The most that a peer's offer makes this side pin, unless its own rings are larger. */
    private static final long MAX_MIRROR_BYTES = 4 << 20;

    /** The longest message that fits a packet. */
    public final int maxSmallBytes;

    /** Whether small messages may share a packet. */
    public final boolean coalesces;

    public final Backlog backlog;

    private final Link link;
    private final Credits credits;
    private final CounterArray counters;
    private final Rail[] rails;
    private final RingMemory ringMemory;
    private final long ownRingBytes;
    private final long maxRingBytes;

    private int nextSequence = Wire.ORIGIN;

    private boolean ringOffered;
    private @Nullable RingSender ring;
    private @Nullable PinnedMemory mirror;
    private MemoryRegion[] mirrorByRail = {};
    private RemoteRegion[] ringByRail = {};
    private boolean alwaysImmediate;
    private boolean nextImmediate;

    public Outbox(Link link, EndpointConfig config, Scratch scratch, RingMemory ringMemory) {
        this.link = link;
        this.credits = link.credits;
        this.counters = link.counters;
        this.rails = link.rails.toArray(Rail[]::new);
        this.ringMemory = ringMemory;
        this.ownRingBytes = (long) config.get(Setting.RING_SLOTS) * config.get(Setting.RING_SLOT_BYTES);
        this.maxSmallBytes = link.packetBytes - Records.packetSize(0);
        this.maxRingBytes = Math.min(maxSmallBytes, link.maxMessageBytes);
        // Packets that are shared before the ring exists should still fit it.
        int ringPacketBytes = ownRingBytes > 0 ? link.peer.ringPacketBytes() : 0;
        int sharedBytes = ringPacketBytes > 0 ? Math.min(ringPacketBytes, link.packetBytes) : link.packetBytes;
        this.coalesces = config.get(Setting.COALESCING);
        this.backlog = new Backlog(scratch, config.get(Setting.BACKLOG), coalesces ? sharedBytes : 0);
    }

    /** Returns the ring if its next slot takes a message now. Nothing may be waiting ahead of that. */
    public @Nullable RingSender ringWithRoom(long length) {
        return length <= maxRingBytes ? ringWithRoomForPacket(Records.packetSize((int) length)) : null;
    }

    /** Sends a message whose bytes are in the mirror's next slot. If the device refuses, the link has failed. */
    public boolean commitSlot(RingSender sender, int tag, int length) {
        assert backlog.isEmpty();
        trace(tag, length, "by the ring");
        Records.frame(sender.mirror, sender.packetOffset() + Header.BYTES, tag, length);
        boolean posted = postSlot(sender, nextSequence++, Records.packetSize(length), 1);
        countAccepted(length);
        return posted;
    }

    /**
     * Takes a small message, or returns false. If the source cannot be read, it throws and nothing has changed.
     *
     * @param more whether others are about to follow, so that it should wait for the next turn and share their packet
     */
    public boolean offer(int tag, SourceKind kind, Object source, long offset, int length, boolean more) {
        boolean mayLeave = backlog.isEmpty() && !more;
        RingSender sender = mayLeave ? ringWithRoom(length) : null;
        if (sender != null) {
            kind.copy(source, offset, sender.mirror, sender.beginMessage(length), length);
            commitSlot(sender, tag, length);
            return true;
        }
        if (backlog.tryAppend(tag, kind, source, offset, length)) {
            counters.count(Counter.COALESCED_MESSAGES);
            trace(tag, length, "into the backlog");
        } else if (!mayLeave || !trySend(tag, kind, source, offset, length)) {
            if (!backlog.hasRoom()) {
                return false;
            }
            backlog.add(nextSequence, tag, kind, source, offset, length);
            nextSequence++;
            if (more) {
                link.turn.schedule();
            } else {
                counters.count(Counter.CREDIT_STALLS);
            }
            trace(tag, length, "into the backlog");
        }
        countAccepted(length);
        return true;
    }

    /** Keeps a place in the order, {@link #nextSequence()}, for the RTS of a large message. There must be room. */
    public void reserveRts(long length) {
        backlog.reserve(nextSequence++);
        countAccepted(length);
    }

    /** Posts as much of the backlog as credits allow, and returns whether it has come to the place of an RTS. */
    public boolean drain() {
        for (Backlog.Waiting first = backlog.first(); first != null; first = backlog.first()) {
            if (first.packet == null || !post(first, first.packet)) {
                return first.packet == null;
            }
            backlog.removeFirst();
        }
        return false;
    }

    /** Posts the RTS whose place {@link #drain} has come to, if there is credit. */
    public boolean tryPostRts(int sequence, Rts request) {
        assert requireNonNull(backlog.first()).sequence == sequence;
        Rail rail = link.railWithCredit();
        if (rail == null || !link.tryPost(rail, PacketType.REQUEST, sequence, request)) {
            return false;
        }
        backlog.removeFirst();
        return true;
    }

    public int nextSequence() {
        return nextSequence;
    }

    /** Returns whether a small message would leave at once, by the best path for its size. */
    public boolean isClearFor(int length) {
        return backlog.isEmpty()
                && (fitsRing(Records.packetSize(length))
                        ? ringWithRoom(length) != null
                        : link.railWithCredit() != null);
    }

    public void onRingOffer(Control offer) {
        RingLayout layout = new RingLayout(offer.slots(), offer.slotBytes());
        Wire.require(!ringOffered, "a second ring");
        Wire.require(
                offer.regions().count() == rails.length && offer.regions().length() == layout.bytes(),
                "a ring whose regions do not match its rails and slots");
        ringOffered = true;
        PinnedMemory memory = ownRingBytes > 0 && layout.bytes() <= Math.max(ownRingBytes, MAX_MIRROR_BYTES)
                ? ringMemory.tryAllocate(layout.bytes(), Access.setOf())
                : null;
        if (memory != null) {
            mirror = memory;
            ring = new RingSender(
                    layout,
                    memory.segment(),
                    rails.length,
                    Arrays.stream(rails)
                            .mapToInt(rail -> rail.inlineBytes)
                            .min()
                            .orElseThrow());
            mirrorByRail = Arrays.stream(rails)
                    .map(rail -> memory.region(rail.hca.index))
                    .toArray(MemoryRegion[]::new);
            ringByRail = offer.regions().toList().toArray(RemoteRegion[]::new);
            alwaysImmediate = offer.immediate();
            credits.outgoingRing(ring.credits);
        }
        link.control().ringAnswer(memory != null);
    }

    public void onRingPark(int round) {
        // The request may have crossed a refusal.
        if (ring != null) {
            nextImmediate = true;
            link.control().ringParked(round, ring.credits.spent());
        }
    }

    /** Frees the mirror. The rails must have been destroyed. */
    public void freeMirror() {
        if (mirror != null) {
            ringMemory.free(mirror);
            mirror = null;
            ring = null;
        }
    }

    static void write(MemorySegment packet, long at, int tag, SourceKind kind, Object source, long offset, int length) {
        kind.copy(source, offset, packet, at + Records.HEADER_BYTES, length);
        Records.frame(packet, at, tag, length);
    }

    /** Puts the header and the flags around the mirror's next packet, and writes it to the peer. */
    private boolean postSlot(RingSender sender, int sequence, int bytes, int messages) {
        int rail = sender.rail();
        WorkListener awaiting = sender.endsRun() ? sender : null;
        long offset = sender.slotOffset();
        credits.stamp(sender.mirror, sender.packetOffset(), PacketType.MESSAGES, sequence);
        int slot = sender.seal(bytes);
        int immediate = alwaysImmediate || nextImmediate ? slot : Rail.NO_IMMEDIATE;
        try {
            rails[rail].writeSlot(
                    mirrorByRail[rail],
                    sender.mirrorOffset(),
                    RingLayout.framedBytes(bytes),
                    ringByRail[rail],
                    offset,
                    immediate,
                    awaiting,
                    slot);
            nextImmediate = false;
            counters.add(Counter.RING_MESSAGES, messages);
            return true;
        } catch (RuntimeException refused) {
            // That leaves a gap in the order, so the channel cannot go on.
            link.fail(refused);
            return false;
        }
    }

    private @Nullable RingSender ringWithRoomForPacket(int bytes) {
        return ring != null && fitsRing(bytes) && ring.hasRoom() && rails[ring.rail()].hasRoom() ? ring : null;
    }

    /** Returns whether there is a ring whose slots are large enough, and the next message may take any rail. */
    private boolean fitsRing(int bytes) {
        return ring != null && !link.behindWrite && bytes <= ring.layout.maxPacketBytes();
    }

    private boolean waitsForRing(int bytes) {
        return fitsRing(bytes) && !credits.isRingHeld();
    }

    private boolean trySend(int tag, SourceKind kind, Object source, long offset, int length) {
        int bytes = Records.packetSize(length);
        boolean mayOverflow = credits.outstanding() <= (ring == null ? 0 : ring.layout.slots() / 4);
        Rail rail = waitsForRing(bytes) && !mayOverflow ? null : link.railWithCredit();
        MemorySegment packet = rail == null ? null : link.open(rail, bytes);
        if (rail == null || packet == null) {
            return false;
        }
        try {
            write(packet, Header.BYTES, tag, kind, source, offset, length);
        } catch (Throwable unreadable) {
            link.drop();
            throw unreadable;
        }
        trace(tag, length, "by send/receive");
        postToRail(rail, packet, nextSequence++, bytes, 1);
        return true;
    }

    private boolean post(Backlog.Waiting waiting, MemorySegment held) {
        RingSender sender = ringWithRoomForPacket(waiting.bytes);
        if (sender != null) {
            MemorySegment.copy(held, 0, sender.mirror, sender.begin(waiting.bytes), waiting.bytes);
            trace(waiting, "by the ring");
            postSlot(sender, waiting.sequence, waiting.bytes, waiting.messages);
            return true;
        }
        Rail rail = waitsForRing(waiting.bytes) ? null : link.railWithCredit();
        MemorySegment packet = rail == null ? null : link.open(rail, waiting.bytes);
        if (rail == null || packet == null) {
            return false;
        }
        MemorySegment.copy(held, 0, packet, 0, waiting.bytes);
        trace(waiting, "by send/receive");
        postToRail(rail, packet, waiting.sequence, waiting.bytes, waiting.messages);
        return true;
    }

    private void postToRail(Rail rail, MemorySegment packet, int sequence, int bytes, int messages) {
        try {
            link.post(rail, packet, PacketType.MESSAGES, sequence, bytes);
            counters.add(Counter.SEND_MESSAGES, messages);
        } catch (RuntimeException refused) {
            link.fail(refused);
        }
    }

    private void trace(int tag, int length, String path) {
        if (link.inspector.isTracing()) {
            link.inspector.trace("sent " + Link.describeMessage(tag, length) + " to " + link.peerName + " " + path);
        }
    }

    private void trace(Backlog.Waiting packet, String path) {
        if (link.inspector.isTracing()) {
            link.inspector.trace(
                    "sent " + packet.messages + " of the backlog's messages to " + link.peerName + " " + path);
        }
    }

    private void countAccepted(long length) {
        counters.countMessage(Counter.MESSAGES_SENT, Counter.BYTES_SENT, length);
    }
}
