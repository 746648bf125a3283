package dev.verbatim.fastpath.inbox;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.memory.LandingArea;
import dev.verbatim.fastpath.wire.LargeRequest;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A numbered packet from its arrival to its last release, which returns its credit. Objects are reused. */
public final class Packet {
    static final int NONE = -1;

    int sequence;

    /** The inbox's own, until all its messages are delivered, and one for each view. */
    int references;

    /** The rail whose window it counts against, or NONE. */
    int rail;

    /** Its ring slot, or NONE. */
    int slot;

    /** Where its messages are; null for a large one that has not landed. */
    @Nullable
    MemorySegment memory;

    long cursor;
    long end;

    @Nullable
    LargeRequest request;

    // What to give back; at most one is set.
    @Nullable
    Vbuf buffer;

    @Nullable
    MemorySegment scratch;

    LandingArea.@Nullable Block landing;

    Packet() {}

    public int sequence() {
        return sequence;
    }

    /** Returns what a request announced. */
    public LargeRequest request() {
        return requireNonNull(request);
    }

    /** Hands over the memory that a large message is to land in, to be given back with the packet. */
    public void own(LandingArea.Block block) {
        landing = block;
    }

    /** Makes a large message deliverable. It is at the start of the destination, which may be longer. */
    public void landed(MemorySegment destination) {
        memory = destination;
    }
}
