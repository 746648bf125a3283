package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.link.Link;
import dev.verbatim.fastpath.memory.SourceKind;
import dev.verbatim.fastpath.operation.Operation;
import dev.verbatim.fastpath.outbox.Announcement;
import dev.verbatim.fastpath.rail.Rail;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.LargeRequest;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One large message on its way out. The receiver's answer to the request decides how it moves. */
final class OutgoingTransfer extends Operation implements Announcement {
    private enum Stage {
        QUEUED,
        ANNOUNCED,
        READ,
        WRITING,
        FINISHING,
        COPYING
    }

    private final Link link;
    private final int sequence;
    private final int tag;
    private final SourceKind kind;
    private final Object source;
    private final long offset;
    private final long length;
    private final @Nullable MemorySegment memory;
    private Stage stage = Stage.QUEUED;
    private @Nullable Exposure exposure;
    private @Nullable Registration local;
    private @Nullable Stripes stripes;
    private long copied;
    private long granted;

    OutgoingTransfer(Link link, int sequence, int tag, SourceKind kind, Object source, long offset, long length) {
        this.link = link;
        this.sequence = sequence;
        this.tag = tag;
        this.kind = kind;
        this.source = source;
        this.offset = offset;
        this.length = length;
        this.memory = kind.slice(source, offset, length);
    }

    /** Registers the source as the preferred mode needs it. If the source cannot be read, it throws and holds nothing. */
    void prepare(long id, boolean byEvent) {
        begin(id, byEvent);
        MemorySegment probe = MemorySegment.ofArray(new byte[1]);
        kind.copy(source, offset, probe, 0, 1);
        RendezvousMode mode = link.resources().config().get(Setting.RENDEZVOUS);
        if (memory != null && mode == RendezvousMode.GET) {
            exposure = Exposure.open(link, memory, false);
        } else if (memory != null && mode == RendezvousMode.PUT) {
            local = link.resources().devices().cache().acquire(memory, Access.setOf());
        }
    }

    int sequence() {
        return sequence;
    }

    @Override
    public byte @Nullable [] request() {
        if (exposure != null && !exposure.bind()) {
            return null;
        }
        return new LargeRequest(tag, length, local != null, exposure == null ? List.of() : exposure.regions())
                .toBytes();
    }

    @Override
    public void announced() {
        stage = Stage.ANNOUNCED;
    }

    void onDone() {
        ProtocolViolation.require(stage == Stage.ANNOUNCED && exposure != null, "word of a read that was not offered");
        stage = Stage.READ;
    }

    void onTarget(List<RemoteRegion> regions) {
        ProtocolViolation.require(stage == Stage.ANNOUNCED && local != null, "a target that was not asked for");
        Stripes.check(link, regions, length);
        stripes = new Stripes(link, regions, requireNonNull(local), requireNonNull(memory), false);
        stage = Stage.WRITING;
    }

    void onGrant(long end) {
        ProtocolViolation.require(
                (stage == Stage.ANNOUNCED || stage == Stage.COPYING) && end > granted && end <= length,
                "a grant outside its message");
        granted = end;
        stage = Stage.COPYING;
    }

    /** Does what can be done now, and returns whether the source is free. */
    boolean advance() {
        switch (stage) {
            case QUEUED -> {
                if (exposure != null) {
                    exposure.bind();
                }
            }
            case WRITING -> write();
            case COPYING -> copy();
            case ANNOUNCED, READ, FINISHING -> {}
        }
        return hasLeft() && (exposure == null || exposure.revoke());
    }

    /** Returns whether nothing more of it needs to be sent or read. */
    boolean hasLeft() {
        return switch (stage) {
            case READ -> true;
            case FINISHING -> requireNonNull(stripes).isComplete();
            case COPYING -> copied == length;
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

    void closeWindows() {
        if (exposure != null) {
            exposure.closeWindows();
        }
    }

    /** Gives up the registrations, which no request may still name. */
    void release() {
        if (exposure != null) {
            exposure.release();
        }
        if (local != null) {
            local.release();
            local = null;
        }
    }

    @Override
    public void report(EventHandler handler, Channel channel) {
        handler.onSendComplete(channel, id());
    }

    /** Rails are not ordered against each other, so only a finish on each shows that its writes are in place. */
    private void write() {
        Stripes writes = requireNonNull(stripes);
        if (writes.post()) {
            for (Rail rail : link.rails().subList(0, writes.railCount())) {
                link.control(rail, new Control.Finish(sequence));
            }
            stage = Stage.FINISHING;
        }
    }

    private void copy() {
        Rail rail = link.rails().getFirst();
        while (copied < granted) {
            int bytes = (int) Math.min(Fragments.capacity(link), granted - copied);
            MemorySegment packet = link.open(rail, Fragments.BYTES_AT + bytes);
            if (packet == null) {
                return;
            }
            packet.set(Wire.LONG, Fragments.OFFSET_AT, copied);
            if (memory != null) {
                MemorySegment.copy(memory, copied, packet, Fragments.BYTES_AT, bytes);
            } else {
                kind.copy(source, offset + copied, packet, Fragments.BYTES_AT, bytes);
            }
            link.post(rail, packet, PacketType.FRAGMENT, sequence, Fragments.BYTES_AT + bytes);
            copied += bytes;
        }
    }
}
