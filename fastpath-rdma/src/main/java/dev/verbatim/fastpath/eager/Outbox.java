package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.MemorySegment;

/**
 * Sends a channel's packets in order: by the ring if it can, else by send/receive, else later.
 *
 * <p>A ring is usually full because its reader is busy, and then send/receive would only take a stream off the faster
 * path. So just a few packets overflow, and the rest wait for the ring, unless the peer says that its user is holding it.
 */
public final class Outbox {
    private final Link link;
    private final OutgoingRing ring;
    private final CounterArray counters;
    private final Backlog backlog;
    private int nextSequence = Wire.ORIGIN;

    public Outbox(Link link, OutgoingRing ring) {
        this.link = link;
        this.ring = ring;
        this.counters = link.counters();
        EndpointConfig config = link.resources().config();
        // Packets that are shared before the ring exists should still fit it.
        int ringPacketBytes = config.get(Setting.RING_SLOTS) > 0 ? link.peer().ringPacketBytes() : 0;
        int sharedBytes = ringPacketBytes > 0 ? Math.min(ringPacketBytes, link.packetBytes()) : link.packetBytes();
        this.backlog = new Backlog(
                link.resources().scratch(),
                config.get(Setting.BACKLOG),
                config.get(Setting.COALESCING) ? sharedBytes : 0);
    }

    /** Returns the longest message that fits a packet. */
    public int maxSmallBytes() {
        return link.packetBytes() - Records.packetSize(0);
    }

    public int nextSequence() {
        return nextSequence;
    }

    public int backlogSize() {
        return backlog.size();
    }

    /** Returns how many small messages wait. */
    public int backlogMessages() {
        return backlog.messages();
    }

    /** Returns whether a message of any size would be taken. */
    public boolean hasRoom() {
        return backlog.hasRoom();
    }

    /** Returns whether a small message would leave at once, by the best path for its size. */
    public boolean isClearFor(int length) {
        int bytes = Records.packetSize(length);
        return backlog.isEmpty() && (ring.fits(bytes) ? ring.takes(bytes) : link.railWithCredit() != null);
    }

    /** Takes a small message, or returns false. If the source cannot be read, it throws and nothing has changed. */
    public boolean offer(int tag, SourceKind kind, Object source, long offset, int length) {
        int bytes = Records.packetSize(length);
        if (ringTakes(length)) {
            write(ring.mirror(), ring.packetOffset() + Header.BYTES, tag, kind, source, offset, length);
            trace(tag, length, "by the ring");
            postToRing(nextSequence++, bytes, 1);
        } else if (backlog.tryAppend(tag, kind, source, offset, length)) {
            counters.count(Counter.COALESCED_MESSAGES);
            trace(tag, length, "into the backlog");
        } else if (!backlog.isEmpty() || !trySend(tag, kind, source, offset, length)) {
            if (!backlog.hasRoom()) {
                return false;
            }
            backlog.add(nextSequence, tag, kind, source, offset, length);
            nextSequence++;
            counters.count(Counter.CREDIT_STALLS);
            trace(tag, length, "into the backlog");
        }
        countAccepted(length);
        return true;
    }

    /** Takes the request for a large message, under {@link #nextSequence()}. There must be room. */
    public void announce(Announcement announcement, long length) {
        backlog.add(nextSequence++, announcement);
        countAccepted(length);
    }

    /** Posts as much of the backlog as credits allow. */
    public void drain() {
        for (Backlog.Waiting first = backlog.first(); first != null && post(first); first = backlog.first()) {
            backlog.removeFirst();
        }
    }

    /** Empties the backlog, and returns how many small messages were in it. */
    public int dropBacklog() {
        int messages = 0;
        for (Backlog.Waiting first = backlog.first(); first != null; first = backlog.first()) {
            messages += first.messages;
            backlog.removeFirst();
        }
        return messages;
    }

    boolean ringTakes(int length) {
        return backlog.isEmpty() && ring.takes(Records.packetSize(length));
    }

    /** Sends a message whose bytes are already in the mirror's next slot. */
    void postInPlace(int tag, int length) {
        Records.frame(ring.mirror(), ring.packetOffset() + Header.BYTES, tag, length);
        trace(tag, length, "by the ring");
        postToRing(nextSequence++, Records.packetSize(length), 1);
        countAccepted(length);
    }

    static void write(MemorySegment packet, long at, int tag, SourceKind kind, Object source, long offset, int length) {
        kind.copy(source, offset, packet, at + Records.HEADER_BYTES, length);
        Records.frame(packet, at, tag, length);
    }

    private boolean trySend(int tag, SourceKind kind, Object source, long offset, int length) {
        int bytes = Records.packetSize(length);
        boolean mayOverflow = link.credits().outstanding() <= ring.slots() / 4;
        Rail rail = waitsForRing(bytes) && !mayOverflow ? null : link.railWithCredit();
        MemorySegment packet = rail == null ? null : link.open(rail, bytes);
        if (rail == null || packet == null) {
            return false;
        }
        write(packet, Header.BYTES, tag, kind, source, offset, length);
        trace(tag, length, "by send/receive");
        postToRail(rail, packet, nextSequence++, bytes, 1);
        return true;
    }

    private boolean post(Backlog.Waiting waiting) {
        if (waiting.announcement != null) {
            return postRequest(waiting.sequence, waiting.announcement);
        }
        MemorySegment held = requireNonNull(waiting.packet);
        if (ring.takes(waiting.bytes)) {
            MemorySegment.copy(held, 0, ring.mirror(), ring.packetOffset(), waiting.bytes);
            trace(waiting, "by the ring");
            postToRing(waiting.sequence, waiting.bytes, waiting.messages);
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

    private boolean postRequest(int sequence, Announcement announcement) {
        Rts request = announcement.request();
        Rail rail = link.railWithCredit();
        if (request == null || rail == null || !link.tryPost(rail, sequence, request)) {
            return false;
        }
        announcement.announced();
        return true;
    }

    private boolean waitsForRing(int bytes) {
        return ring.fits(bytes) && !link.credits().isRingHeld();
    }

    /** A device that refuses a post leaves a gap in the order, so the channel cannot go on. */
    private void postToRing(int sequence, int bytes, int messages) {
        try {
            ring.post(sequence, bytes);
            counters.add(Counter.RING_MESSAGES, messages);
        } catch (RuntimeException refused) {
            link.owner().failed(refused);
        }
    }

    private void postToRail(Rail rail, MemorySegment packet, int sequence, int bytes, int messages) {
        try {
            link.post(rail, packet, PacketType.MESSAGES, sequence, bytes);
            counters.add(Counter.SEND_MESSAGES, messages);
        } catch (RuntimeException refused) {
            link.owner().failed(refused);
        }
    }

    private void trace(int tag, int length, String path) {
        if (link.inspector().isTracing()) {
            link.inspector()
                    .trace("sent " + Link.describeMessage(tag, length) + " to "
                            + link.owner().peerName() + " " + path);
        }
    }

    private void trace(Backlog.Waiting packet, String path) {
        if (link.inspector().isTracing()) {
            link.inspector()
                    .trace("sent " + packet.messages + " of the backlog's messages to "
                            + link.owner().peerName() + " " + path);
        }
    }

    private void countAccepted(long length) {
        counters.count(Counter.MESSAGES_SENT);
        counters.add(Counter.BYTES_SENT, length);
    }
}
