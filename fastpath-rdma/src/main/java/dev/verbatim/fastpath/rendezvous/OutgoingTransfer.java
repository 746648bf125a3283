package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Regions;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.inspect.Inspector.Watch;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One large message on its way out. The receiver's answer to the request decides how it moves. Objects are reused. */
final class OutgoingTransfer extends Operation {
    private static final Set<Access> TO_WRITE_FROM = Access.setOf();

    private enum Stage {
        QUEUED,
        ANNOUNCED,
        READ,
        WRITING,
        FINISHING,
        COPYING
    }

    private final OutgoingTransfers owner;
    private final Link link;
    private final Devices devices;
    private final Watches watches;
    private final RendezvousMode mode;
    private final Source source;
    private final Rts request = new Rts();
    private final RemoteGrant grant;
    private final Stripes writes;
    private int sequence;
    private Stage stage = Stage.QUEUED;
    private boolean exposed;
    private @Nullable Registration local;
    /** Ends as the bytes leave, so that a change is reported before the receiver trips over it. */
    private Watch untilLeaving = Watch.NONE;

    private long copied;
    private long granted;

    OutgoingTransfer(
            OutgoingTransfers owner, Link link, Devices devices, Watches watches, BufferSegments bufferSegments) {
        this.owner = owner;
        this.link = link;
        this.devices = devices;
        this.watches = watches;
        this.mode = devices.config.get(Setting.RENDEZVOUS);
        this.source = new Source(bufferSegments);
        this.grant = new RemoteGrant(link.rails, devices, false);
        this.writes = new Stripes(link.rails, AccessKind.WRITE, devices.config);
    }

    /** Registers the source as the preferred mode needs it. If the source cannot be read, it throws and holds nothing. */
    void prepare(int tag, SourceKind kind, Object given, long offset, long length) {
        source.set(kind, given, offset);
        MemorySegment memory = source.segment();
        exposed = memory != null && mode == RendezvousMode.GET && grant.open(memory, source.offset(), length);
        if (memory != null && mode == RendezvousMode.PUT) {
            local = devices.cache().acquire(memory, source.offset(), length, TO_WRITE_FROM);
        }
        request.set(tag, length, local != null);
        keep(source.watch(watches, length, this));
        untilLeaving = source.watch(watches, length, this);
    }

    /** Starts a message that has been prepared. */
    void start(int newSequence, long id, boolean byEvent) {
        begin(id, byEvent);
        sequence = newSequence;
        stage = Stage.QUEUED;
        copied = 0;
        granted = 0;
    }

    int sequence() {
        return sequence;
    }

    /** Posts the RTS, whose turn has come, once the source is exposed and there is credit. */
    boolean tryAnnounce(Outbox outbox) {
        assert stage == Stage.QUEUED;
        if (exposed) {
            if (!grant.bind()) {
                return false;
            }
            grant.describe(request.source());
        }
        if (!outbox.tryPostRts(sequence, request)) {
            return false;
        }
        stage = Stage.ANNOUNCED;
        if (exposed) {
            checkSource();
        }
        return true;
    }

    void onDone() {
        Wire.require(stage == Stage.ANNOUNCED && exposed, "word of a read that was not offered");
        stage = Stage.READ;
    }

    void onCts(Regions regions) {
        Wire.require(stage == Stage.ANNOUNCED && local != null, "a target that was not asked for");
        writes.check(regions, request.length());
        checkSource();
        writes.start(regions, requireNonNull(source.segment()), source.offset(), requireNonNull(local));
        stage = Stage.WRITING;
    }

    void onGrant(long end) {
        Wire.require(
                (stage == Stage.ANNOUNCED || stage == Stage.COPYING) && end > granted && end <= request.length(),
                "a grant outside its message");
        granted = end;
        stage = Stage.COPYING;
    }

    /** Does what can be done now, and returns whether the source is free. */
    boolean advance() {
        switch (stage) {
            case QUEUED -> {
                if (exposed) {
                    grant.bind();
                }
            }
            case WRITING -> write();
            case COPYING -> copy();
            case ANNOUNCED, READ, FINISHING -> {}
        }
        return hasLeft() && (!exposed || grant.revoke());
    }

    /** Returns whether nothing more of it needs to be sent or read. */
    boolean hasLeft() {
        return switch (stage) {
            case READ -> true;
            case FINISHING -> writes.isComplete();
            case COPYING -> copied == request.length();
            case QUEUED, ANNOUNCED, WRITING -> false;
        };
    }

    /** Returns the counter of the way that it left by. */
    Counter path() {
        return switch (stage) {
            case READ -> Counter.GET_MESSAGES;
            case WRITING, FINISHING -> Counter.PUT_MESSAGES;
            case QUEUED, ANNOUNCED, COPYING -> Counter.COPY_MESSAGES;
        };
    }

    String pathName() {
        return switch (path()) {
            case GET_MESSAGES -> "RGET";
            case PUT_MESSAGES -> "RPUT";
            default -> "copying";
        };
    }

    void closeWindows() {
        grant.closeWindows();
    }

    /** Gives up the registrations, which no request may still name. */
    void release() {
        untilLeaving.end(false);
        source.clear();
        writes.forget();
        grant.release();
        if (local != null) {
            local.release();
            local = null;
        }
    }

    @Override
    public void report(EventHandler handler, Channel channel) {
        handler.onSendComplete(channel, id());
    }

    @Override
    public void recycle() {
        owner.recycle(this);
    }

    @Override
    public String toString() {
        return "the send to " + link.peerName + " (" + Link.describeMessage(request.tag(), request.length()) + ")";
    }

    String describeProgress() {
        return this
                + switch (stage) {
                    case QUEUED -> " has not been announced";
                    case ANNOUNCED -> " waits for the peer to make progress";
                    case READ -> " has been read, and its window is being revoked";
                    case WRITING, FINISHING -> " is being written";
                    case COPYING ->
                        " is being copied: " + copied + " bytes so far, of " + granted + " that the peer allows";
                };
    }

    /** Memory that has been freed fails the channel, which says enough. */
    private void checkSource() {
        MemorySegment memory = source.segment();
        untilLeaving.end(memory == null || memory.scope().isAlive());
    }

    /** Rails are not ordered against each other, so only a FIN on each shows that its writes are in place. */
    private void write() {
        if (writes.post()) {
            for (int index = 0; index < writes.railCount(); index++) {
                link.control(index).fin(sequence);
            }
            stage = Stage.FINISHING;
        }
    }

    private void copy() {
        Rail rail = link.rails.getFirst();
        while (copied < granted) {
            int bytes = (int) Math.min(link.packetBytes - Records.FRAGMENT_BYTES_AT, granted - copied);
            MemorySegment packet = link.open(rail, Records.FRAGMENT_BYTES_AT + bytes);
            if (packet == null) {
                return;
            }
            packet.set(Wire.LONG, Records.FRAGMENT_OFFSET_AT, copied);
            try {
                source.copy(copied, packet, Records.FRAGMENT_BYTES_AT, bytes);
            } catch (Throwable unreadable) {
                link.drop();
                throw unreadable;
            }
            link.post(rail, packet, PacketType.FRAGMENT, sequence, Records.FRAGMENT_BYTES_AT + bytes);
            copied += bytes;
        }
        if (copied == request.length()) {
            checkSource();
        }
    }
}
