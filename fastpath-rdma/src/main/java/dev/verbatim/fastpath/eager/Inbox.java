package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Receives;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One channel's incoming messages, in order, whichever rail or ring brought them. */
public final class Inbox {
    /** Shorter packets are copied out, rather than keep a whole buffer from the pool. */
    private static final int COPY_BYTES = 512;

    /** Whether the user keeps its messages from handlers. */
    public boolean paused;

    final Channel channel;
    final Link link;

    private final MessagePool messages;
    private final Scratch scratch;
    private final RingMemory ringMemory;
    private final LandingArea landingArea;
    private final ReorderBuffer packets;
    private final Deque<Packet> requests = new ArrayDeque<>(0);
    private final long maxLandingBytes;
    private final boolean poisons;
    private long landingBytes;
    private @Nullable RingReceiver ring;

    /** The memory of a ring that has ended while messages were in it. */
    private @Nullable PinnedMemory endedRing;

    public Inbox(
            Channel channel,
            Link link,
            EndpointConfig config,
            MessagePool messages,
            Scratch scratch,
            RingMemory ringMemory,
            LandingArea landingArea,
            boolean checksHazards) {
        this.channel = channel;
        this.link = link;
        this.messages = messages;
        this.scratch = scratch;
        this.ringMemory = ringMemory;
        this.landingArea = landingArea;
        this.packets = new ReorderBuffer(
                config.get(Setting.WINDOW) * link.rails.size() + config.get(Setting.RING_SLOTS), Wire.ORIGIN);
        this.maxLandingBytes = config.get(Setting.LANDING_BYTES);
        this.poisons = checksHazards;
    }

    public void openRing(RingReceiver receiver) {
        ring = receiver;
        for (RingSlot slot : receiver.slots) {
            slot.inbox = this;
        }
    }

    /** Frees the ring's memory, as soon as no message is in it. */
    public void endRing(PinnedMemory memory) {
        endedRing = memory;
        freeRingIfUnused();
    }

    /** Takes a packet of messages out of a receive. */
    public void addReceived(int sequence, int rail, Receives receives, int slot, int length) {
        Packet packet = admit(sequence, rail);
        MemorySegment received = receives.segment(slot);
        packet.buffer = length > COPY_BYTES ? receives.detach(slot) : null;
        if (packet.buffer != null) {
            packet.memory = received;
        } else {
            packet.scratch = scratch.take(length);
            MemorySegment.copy(received, 0, packet.scratch, 0, length);
            packet.memory = packet.scratch;
        }
        packet.cursor = Header.BYTES;
        packet.length = length;
        place(packet);
    }

    /** Points a view at a ring packet's message without queueing it, if that is its only one and the next to deliver. */
    public boolean tryLend(MessageView view, int sequence, RingSlot packet) {
        long frame = packet.memory().get(Wire.LONG, Header.BYTES);
        int bytes = Records.length(frame);
        if (paused
                || bytes < 0
                || bytes > link.maxMessageBytes
                || Records.packetSize(bytes) != packet.length
                || !packets.trySkip(sequence)) {
            return false;
        }
        assert packet.references == 0;
        view.point(packet, Records.tag(frame), Records.packetSize(0), bytes);
        noteDelivery(view, bytes, poisons);
        reportRingIfDue();
        return true;
    }

    /** Takes a packet of messages that stays in its ring slot. */
    public void addInRing(int sequence, RingSlot packet) {
        packets.check(sequence);
        assert packet.references == 0;
        packet.sequence = sequence;
        packet.references = 1;
        packet.cursor = Header.BYTES;
        place(packet);
        reportRingIfDue();
    }

    /** Takes a copy of an RTS. */
    public void addRequest(int sequence, int rail, MemorySegment received, int length) {
        Rts request = messages.newRts();
        request.read(received, length);
        checkLength(request.length());
        Packet packet = admit(sequence, rail);
        packet.request = request;
        place(packet);
    }

    /** Takes the next request whose message may start to land. They start in order, so the first can always. */
    public @Nullable Packet startRequest() {
        Packet next = requests.peek();
        if (next == null || (landingBytes > 0 && next.request().length() > maxLandingBytes - landingBytes)) {
            return null;
        }
        landingBytes += next.request().length();
        return requests.remove();
    }

    /** Returns the sequence number of the first packet that is not wholly delivered. */
    public int nextToDeliver() {
        return packets.first();
    }

    /** Returns whether every packet before a sequence number is here, and every request among them has started. */
    public boolean hasAllBefore(int sequence) {
        return packets.missing() == sequence && requests.isEmpty();
    }

    public boolean hasWaitingRequests() {
        return !requests.isEmpty();
    }

    public boolean hasMessage() {
        Packet first = packets.peek();
        return first != null && first.memory != null;
    }

    /** Points a view at the next message, which there must be, and moves past it. Returns whether its packet has more. */
    public boolean next(MessageView view) {
        Packet packet = requireNonNull(packets.peek());
        Rts request = packet.request;
        long length;
        if (request == null) {
            long frame = Records.read(packet.memory(), packet.cursor, packet.length);
            int bytes = Records.length(frame);
            checkLength(bytes);
            view.point(packet, Records.tag(frame), packet.cursor + Records.HEADER_BYTES, bytes);
            packet.cursor += Records.size(bytes);
            length = bytes;
        } else {
            packet.endWatch();
            length = request.length();
            view.point(packet, request.tag(), 0, length);
        }
        noteDelivery(view, length, poisons && (request == null || packet.landing != null));
        boolean more = request == null && packet.cursor != packet.length;
        if (!more) {
            removeFirst(packet);
        }
        return more;
    }

    /** Throws away the messages that could be delivered. */
    public void discardDeliverable() {
        while (hasMessage()) {
            removeFirst(requireNonNull(packets.peek()));
        }
    }

    /** Throws away what can no longer be delivered: all after a gap or an unfinished large message. */
    public void truncate() {
        requests.clear();
        packets.stream().forEach(Packet::endWatch);
        packets.truncate(this::letGo);
    }

    /** Returns how many messages have arrived whole and wait for the user. */
    public int untakenMessages() {
        return packets.stream().mapToInt(Packet::messagesLeft).sum();
    }

    /** Returns a line for each place where the user has retained messages and not closed them. */
    public List<String> describeRetained() {
        return messages.describeRetained(this);
    }

    /** Notes that a message of the packet will outlive its delivery. */
    void retain(Packet packet) {
        if (packet instanceof RingSlot slot) {
            requireNonNull(ring).retain(slot);
            reportRingIfDue();
        }
    }

    /** Gives up a reference to a packet. The last one earns the peer its credit. */
    void release(Packet packet) {
        assert packet.references > 0;
        if (--packet.references > 0) {
            return;
        }
        if (packet instanceof RingSlot slot) {
            releaseSlot(slot);
            return;
        }
        link.credits.ledger(packet.rail).release();
        giveBackMemory(packet);
        messages.recycle(packet);
        if (link.credits.isPacketDue()) {
            link.turn.schedule();
        }
    }

    public void releaseSlot(RingSlot slot) {
        requireNonNull(ring).release(slot);
        freeRingIfUnused();
        reportRingIfDue();
    }

    private void freeRingIfUnused() {
        if (endedRing != null && !requireNonNull(ring).isInUse()) {
            ringMemory.free(endedRing);
            endedRing = null;
        }
    }

    private void reportRingIfDue() {
        if (requireNonNull(ring).isReportDue()) {
            link.turn.schedule();
        }
    }

    private void giveBackMemory(Packet packet) {
        Vbuf buffer = packet.buffer;
        MemorySegment copy = packet.scratch;
        LandingArea.Block landing = packet.landing;
        packet.buffer = null;
        packet.scratch = null;
        packet.landing = null;
        if (buffer != null) {
            link.rails.getFirst().hca.buffers.release(buffer);
        } else if (copy != null) {
            scratch.release(copy);
        } else if (landing != null) {
            landingArea.release(landing);
        }
    }

    private Packet admit(int sequence, int rail) {
        packets.check(sequence);
        link.credits.ledger(rail).arrive();
        Packet packet = messages.newPacket();
        packet.inbox = this;
        packet.sequence = sequence;
        packet.references = 1;
        packet.rail = rail;
        return packet;
    }

    private void place(Packet packet) {
        packets.put(packet.sequence, packet);
        if (packet.sequence != packets.missing()) {
            link.counters.count(Counter.PARKED_PACKETS);
        }
        for (Packet next = packets.advance(); next != null; next = packets.advance()) {
            if (next.request != null) {
                requests.add(next);
                link.turn.schedule();
            }
        }
    }

    private void noteDelivery(MessageView view, long length, boolean poisonsIt) {
        if (poisonsIt) {
            view.poisonAfterUse();
        }
        if (link.inspector.isTracing()) {
            link.inspector.trace("delivered " + Link.describeMessage(view.tag(), length) + " from " + link.peerName);
        }
        link.counters.countMessage(Counter.MESSAGES_RECEIVED, Counter.BYTES_RECEIVED, length);
    }

    private void removeFirst(Packet packet) {
        packets.removeFirst();
        if (packet.request != null) {
            packet.endWatch();
            landingBytes -= packet.request.length();
            link.turn.schedule();
        }
        letGo(packet);
    }

    /** Gives up the inbox's own reference. What the user retains does not count against the landing limit. */
    private void letGo(Packet packet) {
        if (packet.request != null) {
            landingArea.limit.leave(packet.share);
        }
        release(packet);
    }

    private void checkLength(long length) {
        Wire.require(length <= link.maxMessageBytes, "a message that is longer than was agreed");
    }
}
