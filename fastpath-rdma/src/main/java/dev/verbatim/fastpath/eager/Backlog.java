package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Records;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The packets that wait for credit, in order. Small messages join the last one while it has room. */
public final class Backlog {
    private final Scratch scratch;
    private final int capacity;
    private final int sharedPacketBytes;
    private final Deque<Waiting> waiting = new ArrayDeque<>(0);
    private final Deque<Waiting> spare = new ArrayDeque<>(0);

    /** Either messages, laid out as in a packet, or with no packet the place of an RTS. */
    static final class Waiting {
        int sequence;
        int bytes;
        int messages;

        @Nullable
        MemorySegment packet;
    }

    /** Creates a backlog in which messages share packets of up to {@code sharedPacketBytes}. */
    Backlog(Scratch scratch, int capacity, int sharedPacketBytes) {
        this.scratch = scratch;
        this.capacity = capacity;
        this.sharedPacketBytes = sharedPacketBytes;
    }

    public int size() {
        return waiting.size();
    }

    /** Returns how many small messages wait. */
    public int messages() {
        return waiting.stream().mapToInt(packet -> packet.messages).sum();
    }

    public boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Returns whether a message of any size would be taken. */
    public boolean hasRoom() {
        return waiting.size() < capacity;
    }

    /** Empties it, and returns how many small messages were in it. */
    public int drop() {
        int messages = messages();
        while (!isEmpty()) {
            removeFirst();
        }
        return messages;
    }

    /** Adds a message to the last packet, if it fits. */
    boolean tryAppend(int tag, SourceKind kind, Object source, long offset, int length) {
        Waiting last = waiting.peekLast();
        if (last == null || last.packet == null || last.bytes + Records.size(length) > sharedPacketBytes) {
            return false;
        }
        Outbox.write(last.packet, last.bytes, tag, kind, source, offset, length);
        last.bytes += Records.size(length);
        last.messages++;
        return true;
    }

    void add(int sequence, int tag, SourceKind kind, Object source, long offset, int length) {
        MemorySegment packet = scratch.take(Math.max(Records.packetSize(length), sharedPacketBytes));
        try {
            Outbox.write(packet, Header.BYTES, tag, kind, source, offset, length);
        } catch (Throwable unreadable) {
            scratch.release(packet);
            throw unreadable;
        }
        Waiting added = reserve(sequence);
        added.packet = packet;
        added.bytes = Records.packetSize(length);
        added.messages = 1;
    }

    @Nullable
    Waiting first() {
        return waiting.peek();
    }

    void removeFirst() {
        Waiting first = waiting.remove();
        if (first.packet != null) {
            scratch.release(first.packet);
        }
        first.packet = null;

        first.messages = 0;
        spare.push(first);
    }

    Waiting reserve(int sequence) {
        assert hasRoom();
        Waiting added = spare.isEmpty() ? new Waiting() : spare.pop();
        added.sequence = sequence;
        waiting.add(added);
        return added;
    }
}
