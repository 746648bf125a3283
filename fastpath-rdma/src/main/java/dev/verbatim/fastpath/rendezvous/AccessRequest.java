package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Destination;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One access, posted in pieces: straight from registered memory, or through buffers. Objects are reused. */
public final class AccessRequest extends Operation implements WorkListener {
    private static final Set<Access> TO_READ_INTO = Access.setOf(Access.LOCAL_WRITE);
    private static final Set<Access> TO_WRITE_FROM = Access.setOf();

    private final AccessQueue queue;
    private final Link link;
    private final int pieceBytes;
    private AccessKind kind = AccessKind.READ;
    private @Nullable RemoteRegion remote;
    private long remoteOffset;
    private @Nullable MemorySegment memory;
    private @Nullable Registration registration;
    private Destination destination = Destination.UNWATCHED;
    private long length;
    private long operand;
    private long replacement;
    private long posted;
    private long completed;
    private long fetched;

    AccessRequest(AccessQueue queue, Link link) {
        this.queue = queue;
        this.link = link;
        this.pieceBytes = link.resources().config().get(Setting.PIECE_BYTES);
    }

    /** Returns an atomic's old value. */
    public long fetched() {
        return fetched;
    }

    /** Notes that the user knows of its end, and so of the end of all accesses before it. */
    public void giveBackEarlier() {
        queue.giveBackEnded();
    }

    @Override
    public String toString() {
        return kind.describe(length) + link.owner().peerName() + " at offset " + remoteOffset;
    }

    @Override
    public void report(EventHandler handler, Channel channel) {
        handler.onAccessComplete(channel, id(), fetched);
    }

    @Override
    public void recycle() {
        queue.recycle(this);
    }

    @Override
    public void completed(long bytes, @Nullable Vbuf buffer) {
        if (kind != AccessKind.WRITE) {
            queue.fetchesInFlight--;
        }
        if (buffer != null && kind == AccessKind.READ) {
            destination.beforeCopy(completed);
            MemorySegment.copy(buffer.segment(), 0, requireNonNull(memory), completed, bytes);
            destination.afterCopy(completed, bytes);
        } else if (buffer != null && kind.isAtomic()) {
            fetched = buffer.segment().get(ValueLayout.JAVA_LONG, 0);
        }
        completed += bytes;
        if (kind == AccessKind.READ && isComplete()) {
            destination.filled();
        }
    }

    void aim(AccessKind newKind, RemoteRegion region, long offset, long id, boolean byEvent) {
        begin(id, byEvent);
        kind = newKind;
        remote = region;
        remoteOffset = offset;
        posted = 0;
        completed = 0;
        fetched = 0;
    }

    /** What fits one buffer is copied, which costs less than finding or making a registration. */
    void local(MemorySegment local) {
        length = local.byteSize();
        registration = length <= link.resources().buffers().bufferBytes()
                ? null
                : link.resources()
                        .devices()
                        .cache()
                        .acquire(local, kind == AccessKind.READ ? TO_READ_INTO : TO_WRITE_FROM);
        memory = local;
        Watches watches = link.resources().watches();
        if (kind == AccessKind.READ) {
            destination = watches.destination(local, length, this);
            keep(destination);
        } else {
            keep(watches.source(SourceKind.SEGMENT, local, 0, length, this));
        }
    }

    void operands(long first, long second) {
        length = Long.BYTES;
        operand = first;
        replacement = second;
    }

    /** Posts what the rail allows, and returns whether every piece has been posted. */
    boolean post(Rail rail) {
        // Anything but a read could take effect before an earlier read has read. A fence would prevent that too,
        // but Soft-RoCE cannot retransmit a fenced request that has a read behind it.
        while (posted < length && rail.hasRoom() && (kind == AccessKind.READ || queue.fetchesInFlight == 0)) {
            if (registration != null) {
                long bytes = Math.min(pieceBytes, length - posted);
                long offset = registration.offsetOf(requireNonNull(memory), posted);
                destination.lendToDevice();
                post(rail, rail.id(this, bytes, null), registration.region(rail.hca()), offset, bytes);
            } else if (!postThroughBuffer(rail)) {
                link.owner().starve();
                break;
            }
        }
        return posted == length;
    }

    String describeProgress() {
        return this + ": " + posted + " bytes posted, " + completed + " completed";
    }

    boolean isComplete() {
        return completed == length;
    }

    void release() {
        destination = Destination.UNWATCHED;
        memory = null;
        if (registration != null) {
            registration.release();
            registration = null;
        }
    }

    private boolean postThroughBuffer(Rail rail) {
        Vbuf buffer = link.resources().buffers().takeForSend();
        if (buffer == null) {
            return false;
        }
        long bytes = Math.min(buffer.capacity(), length - posted);
        long id = rail.id(this, bytes, buffer);
        if (kind == AccessKind.WRITE) {
            MemorySegment.copy(requireNonNull(memory), posted, buffer.segment(), 0, bytes);
        }
        post(rail, id, buffer.region(rail.hca()), buffer.offset(), bytes);
        return true;
    }

    private void post(Rail rail, long id, MemoryRegion region, long offset, long bytes) {
        RemoteRegion target = requireNonNull(remote);
        SendBatch request = switch (kind) {
            case READ -> rail.batch().read(id, target, remoteOffset + posted);
            case WRITE -> rail.batch().write(id, target, remoteOffset + posted);
            case FETCH_ADD -> rail.batch().fetchAdd(id, target, remoteOffset, operand);
            case COMPARE_SWAP -> rail.batch().compareSwap(id, target, remoteOffset, operand, replacement);
        };

        rail.post(request.buffer(region, offset, bytes));
        posted += bytes;
        if (kind == AccessKind.WRITE) {
            link.noteWrite();
        } else {
            queue.fetchesInFlight++;
        }
    }
}
