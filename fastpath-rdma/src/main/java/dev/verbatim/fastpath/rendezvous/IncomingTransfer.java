package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Destination;
import dev.verbatim.fastpath.eager.LandingLimit;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Packet;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One large message on its way in: read if the sender offers that, else written if it can be, else copied. Objects are
 * reused.
 */
final class IncomingTransfer {
    private static final Set<Access> LOCAL_WRITE = Access.setOf(Access.LOCAL_WRITE);

    /** The slowest rate that a message is allowed while others wait for its memory: 64 MiB a second. */
    private static final double NANOS_PER_BYTE = 1e9 / (64 << 20);

    private enum Way {
        READ,
        WRITTEN,
        COPIED
    }

    private final Link link;
    private final Devices devices;
    private final LandingLimit limit;
    private final Stripes reads;
    private final RemoteGrant grant;
    private @Nullable Packet packet;
    private @Nullable MemorySegment destination;
    private long length;
    private Way way = Way.COPIED;
    private @Nullable Registration local;
    private boolean ctsSent;
    private int finishedRails;
    private long granted;
    private long copied;
    private int contendedTicks;

    IncomingTransfer(Link link, Devices devices, LandingLimit limit) {
        this.link = link;
        this.devices = devices;
        this.limit = limit;
        this.reads = new Stripes(link.rails, AccessKind.READ, devices.config);
        this.grant = new RemoteGrant(link.rails, devices, true);
    }

    /**
     * Chooses the way for a message that is to land at the start of some memory.
     *
     * @param reused whether the memory may hold another message's bytes
     */
    void start(Packet announced, MemorySegment memory, boolean reused) {
        Rts request = announced.request();
        packet = announced;
        destination = memory;
        length = request.length();
        way = Way.COPIED;
        ctsSent = false;
        finishedRails = 0;
        granted = 0;
        copied = 0;
        contendedTicks = 0;
        if (!request.source().isEmpty()) {
            reads.check(request.source(), length);
            local = devices.cache().acquire(memory, 0, length, LOCAL_WRITE);
            if (local != null) {
                reads.start(request.source(), memory, 0, local);
                way = Way.READ;
            }
        } else if (request.writable()) {
            if (reused) {
                // Nothing shows whether the peer writes every byte, and old ones must not pass for its own.
                Wire.zero(memory, 0, length);
            }
            way = grant.open(memory, 0, length) ? Way.WRITTEN : Way.COPIED;
        }
    }

    int sequence() {
        return requireNonNull(packet).sequence;
    }

    boolean isCopied() {
        return way == Way.COPIED;
    }

    void onFin(int rail) {
        Wire.require(
                ctsSent && rail < grant.railCount() && (finishedRails & 1 << rail) == 0,
                "a finish that is early, repeated or on the wrong rail");
        finishedRails |= 1 << rail;
    }

    void onFragment(MemorySegment fragment, int packetBytes) {
        int bytes = packetBytes - Records.FRAGMENT_BYTES_AT;
        Wire.require(
                bytes > 0 && bytes <= granted - copied && fragment.get(Wire.LONG, Records.FRAGMENT_OFFSET_AT) == copied,
                "a fragment that is out of place");
        watched().beforeCopy(copied);
        MemorySegment.copy(fragment, Records.FRAGMENT_BYTES_AT, requireNonNull(destination), copied, bytes);
        watched().afterCopy(copied, bytes);
        copied += bytes;
    }

    /** Lets the sender copy more, once half of what it may has arrived. */
    void grant() {
        long window = (long) Buffers.FRAGMENTS * (link.packetBytes - Records.FRAGMENT_BYTES_AT);
        if (granted < length && granted - copied <= window / 2) {
            granted = Math.min(length, copied + window);
            link.control().grant(sequence(), granted);
        }
    }

    /** Does what can be done now, and returns whether the message has landed and the peer's access is gone. */
    boolean advance() {
        if (way == Way.READ) {
            watched().lendToDevice();
            reads.post();
            if (reads.isComplete()) {
                link.control().done(sequence());
            }
        } else if (way == Way.WRITTEN && !ctsSent && grant.bind()) {
            ctsSent = true;
            watched().lendToDevice();
            grant.describe(link.control().cts(sequence()).regions());
        }
        return hasLanded() && (way != Way.WRITTEN || grant.revoke());
    }

    /**
     * Counts a tick at which other messages wait for memory, and returns whether this one has kept them for too long.
     * Beyond the limit it holds up all of them, so it must go well before their senders give up.
     */
    boolean overstays() {
        LandingLimit.Share share = requireNonNull(packet).share;
        double timeoutNanos = devices.config.get(Setting.PEER_TIMEOUT).toNanos();
        double heldNanos = contendedTicks++ * timeoutNanos / ChannelScheduler.TICKS_PER_TIMEOUT;
        return share.isHeld() && heldNanos >= timeoutNanos / (share.isBeyond() ? 2 : 1) + length * NANOS_PER_BYTE;
    }

    void closeWindows() {
        grant.closeWindows();
    }

    /** Gives up the registrations, which no request may still name, and makes the message deliverable if it is whole. */
    boolean end() {
        boolean whole = hasLanded();
        if (whole) {
            requireNonNull(packet).landed(requireNonNull(destination));
            limit.landed(packet.share);
        }
        packet = null;
        destination = null;
        reads.forget();
        grant.release();
        if (local != null) {
            local.release();
            local = null;
        }
        return whole;
    }

    static String describe(Link link, Packet announced) {
        Rts request = announced.request();
        return "the message from " + link.peerName + " (" + Link.describeMessage(request.tag(), request.length()) + ")";
    }

    String describeProgress() {
        return describe(link, requireNonNull(packet))
                + switch (way) {
                    case READ -> " is being read";
                    case WRITTEN -> " waits for the peer to write it";
                    case COPIED -> " is being copied: " + copied + " bytes so far";
                };
    }

    private Destination watched() {
        return requireNonNull(packet).destination;
    }

    private boolean hasLanded() {
        if (way == Way.READ) {
            return reads.isComplete();
        }
        return way == Way.WRITTEN ? Integer.bitCount(finishedRails) == grant.railCount() : copied == length;
    }
}
