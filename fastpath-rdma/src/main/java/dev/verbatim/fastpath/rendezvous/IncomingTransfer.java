package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.credit.BufferDemand;
import dev.verbatim.fastpath.inbox.Packet;
import dev.verbatim.fastpath.link.Link;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.LargeRequest;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One large message on its way in: read if the sender offers that, else written if it can be, else copied. */
final class IncomingTransfer {
    private static final Set<Access> LOCAL_WRITE = Access.setOf(Access.LOCAL_WRITE);

    private final Link link;
    private final Packet packet;
    private final MemorySegment destination;
    private @Nullable Registration local;
    private @Nullable Stripes reads;
    private @Nullable Exposure exposure;
    private boolean targetSent;
    private int finishedRails;
    private long granted;
    private long copied;

    IncomingTransfer(Link link, Packet packet, MemorySegment destination) {
        this.link = link;
        this.packet = packet;
        this.destination = destination;
    }

    /**
     * Chooses the way.
     *
     * @param reused whether the destination may hold another message's bytes
     */
    void start(boolean reused) {
        LargeRequest request = packet.request();
        if (!request.source().isEmpty()) {
            Stripes.check(link, request.source(), request.length());
            local = link.resources().devices().cache().acquire(destination, LOCAL_WRITE);
            reads = local == null ? null : new Stripes(link, request.source(), local, destination, true);
        } else if (request.writable()) {
            if (reused) {
                // Nothing shows whether the peer writes every byte, and it must not get to pass old ones off as its
                // own.
                destination.fill((byte) 0);
            }
            exposure = Exposure.open(link, destination, true);
        }
    }

    int sequence() {
        return packet.sequence();
    }

    boolean isCopied() {
        return reads == null && exposure == null;
    }

    void onFinish(int rail) {
        ProtocolViolation.require(
                targetSent && rail < requireNonNull(exposure).railCount() && (finishedRails & 1 << rail) == 0,
                "a finish that is early, repeated or on the wrong rail");
        finishedRails |= 1 << rail;
    }

    void onFragment(MemorySegment fragment, int packetBytes) {
        int bytes = packetBytes - Fragments.BYTES_AT;
        ProtocolViolation.require(
                bytes > 0 && bytes <= granted - copied && fragment.get(Wire.LONG, Fragments.OFFSET_AT) == copied,
                "a fragment that is out of place");
        MemorySegment.copy(fragment, Fragments.BYTES_AT, destination, copied, bytes);
        copied += bytes;
    }

    /** Lets the sender copy more, once half of what it may has arrived. */
    void grant() {
        long window = (long) BufferDemand.FRAGMENTS * Fragments.capacity(link);
        if (granted < destination.byteSize() && granted - copied <= window / 2) {
            granted = Math.min(destination.byteSize(), copied + window);
            link.control(new Control.Grant(sequence(), granted));
        }
    }

    /** Does what can be done now, and returns whether the message has landed and the peer's access is gone. */
    boolean advance() {
        if (reads != null) {
            reads.post();
            if (reads.isComplete()) {
                link.control(new Control.Done(sequence()));
            }
        } else if (exposure != null && !targetSent && exposure.bind()) {
            targetSent = true;
            link.control(new Control.Target(sequence(), exposure.regions()));
        }
        return hasLanded() && (exposure == null || exposure.revoke());
    }

    void closeWindows() {
        if (exposure != null) {
            exposure.closeWindows();
        }
    }

    /** Gives up the registrations, which no request may still name, and makes the message deliverable if it is whole. */
    boolean end() {
        boolean whole = hasLanded();
        if (whole) {
            packet.landed(destination);
        }
        if (exposure != null) {
            exposure.release();
        }
        if (local != null) {
            local.release();
        }
        return whole;
    }

    private boolean hasLanded() {
        if (reads != null) {
            return reads.isComplete();
        }
        return exposure != null
                ? Integer.bitCount(finishedRails) == exposure.railCount()
                : copied == destination.byteSize();
    }
}
