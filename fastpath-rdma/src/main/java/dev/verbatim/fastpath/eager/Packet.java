package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A numbered packet from its arrival to its last release, which returns its credit. Objects are reused. */
public sealed class Packet permits RingSlot {
    public int sequence;

    /** The inbox's own, until all its messages are delivered, and one for each view. */
    int references;

    /** The rail whose window it counts against, unless it is in a ring. */
    int rail;

    @Nullable
    Inbox inbox;

    /** Where its messages are; null for a large one that has not landed. */
    @Nullable
    MemorySegment memory;

    /** The bytes of a packet of small messages, header included. */
    public int length;

    long cursor;

    @Nullable
    Rts request;

    // What to give back; at most one is set.
    @Nullable
    Vbuf buffer;

    @Nullable
    MemorySegment scratch;

    public LandingArea.@Nullable Block landing;

    /** Its standing with the limit on the endpoint's landing memory. */
    public final LandingLimit.Share share = new LandingLimit.Share();

    /** The hazard check on memory that the user has chosen for a large message. */
    public Destination destination = Destination.UNWATCHED;

    /** Returns where its messages are, once they have landed. */
    public final MemorySegment memory() {
        return requireNonNull(memory);
    }

    /** Returns what a request announced. */
    public Rts request() {
        return requireNonNull(request);
    }

    /** Makes a large message deliverable. It is at the start of the memory, which may be longer. */
    public void landed(MemorySegment filled) {
        memory = filled;
        destination.filled();
    }

    /** Gives the user's memory back. If that has been freed, reading the message throws, which says enough. */
    void endWatch() {
        destination.end(memory != null && memory.scope().isAlive());
        destination = Destination.UNWATCHED;
    }

    /** Returns how many of its messages are yet to be delivered, up to the first that is malformed. */
    int messagesLeft() {
        if (memory == null || request != null) {
            return memory == null ? 0 : 1;
        }
        int count = 0;
        try {
            for (long at = cursor; at < length; count++) {
                at += Records.size(Records.length(Records.read(memory, at, length)));
            }
            return count;
        } catch (ProtocolViolation reportedAtDelivery) {
            return count;
        }
    }
}
