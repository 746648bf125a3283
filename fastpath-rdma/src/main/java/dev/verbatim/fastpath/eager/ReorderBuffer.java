package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds packets until those before them have come and gone. Sequence numbers wrap, so only differences are compared. */
final class ReorderBuffer {
    private final @Nullable Packet[] packets;
    private final int mask;
    private final int capacity;
    private int first;
    private int missing;

    /** How many packets wait for {@link #advance}. */
    private int parked;

    ReorderBuffer(int capacity, int origin) {
        this.capacity = capacity;
        this.packets = new Packet[Integer.highestOneBit(2 * capacity - 1)];
        this.mask = packets.length - 1;
        this.first = origin;
        this.missing = origin;
    }

    /** Returns the number of the packet that leaves next. */
    int first() {
        return first;
    }

    /** Returns the number after those that have come in order. */
    int missing() {
        return missing;
    }

    /** Throws unless a number may come now. */
    void check(int sequence) {
        int ahead = sequence - first;
        Wire.require(
                ahead >= 0 && ahead < capacity && packets[sequence & mask] == null,
                "a sequence number that is repeated or outside its window");
    }

    /** Takes a packet. {@link #advance} must follow. */
    void put(int sequence, Packet packet) {
        packets[sequence & mask] = packet;
        parked++;
    }

    /** Lets a number come and go at once, if it is the next and nothing is held. */
    boolean trySkip(int sequence) {
        boolean skips = sequence == first && sequence == missing && parked == 0;
        if (skips) {
            first++;
            missing++;
        }
        return skips;
    }

    /** Returns each parked packet once, as soon as all before it are there; null at a gap. */
    @Nullable
    Packet advance() {
        Packet packet = missing - first < capacity ? packets[missing & mask] : null;
        if (packet != null) {
            missing++;
            parked--;
        }
        return packet;
    }

    @Nullable
    Packet peek() {
        return first == missing ? null : packets[first & mask];
    }

    void removeFirst() {
        assert peek() != null;
        packets[first++ & mask] = null;
    }

    /** Returns what it holds, in order. */
    Stream<Packet> stream() {
        return IntStream.range(0, capacity)
                .boxed()
                .flatMap(ahead -> Stream.ofNullable(packets[(first + ahead) & mask]));
    }

    /** Keeps the run of packets at the front that can be delivered, and hands over the rest. Nothing may come after this. */
    void truncate(Consumer<Packet> removed) {
        boolean keeping = true;
        for (int ahead = 0; ahead < capacity; ahead++) {
            Packet packet = packets[(first + ahead) & mask];
            keeping = keeping && packet != null && packet.memory != null;
            if (!keeping && packet != null) {
                packets[(first + ahead) & mask] = null;
                removed.accept(packet);
            }
        }
    }
}
