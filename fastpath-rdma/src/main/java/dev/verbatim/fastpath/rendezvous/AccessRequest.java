package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.eager.Destination;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.RdmaTransfer;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** One of the user's reads, writes and atomics, with the hazard checks on its memory. Objects are reused. */
public final class AccessRequest extends Operation implements RdmaTransfer.Listener {
    final RdmaTransfer transfer;

    AccessKind kind = AccessKind.READ;

    private final AccessQueue queue;
    private final String peerName;
    private final MemorySegment fetched = MemorySegment.ofArray(new long[1]);
    private long remoteOffset;
    private long length;
    private @Nullable Registration registration;
    private Destination destination = Destination.UNWATCHED;

    AccessRequest(AccessQueue queue, String peerName, int pieceBytes) {
        this.queue = queue;
        this.peerName = peerName;
        this.transfer = new RdmaTransfer(pieceBytes, this);
    }

    /** Returns an atomic's old value. */
    public long fetched() {
        return fetched.get(ValueLayout.JAVA_LONG, 0);
    }

    @Override
    public String toString() {
        return switch (kind) {
                    case READ -> "the read of " + length + " bytes from ";
                    case WRITE -> "the write of " + length + " bytes to ";
                    case FETCH_ADD -> "the fetchAdd on ";
                    case COMPARE_SWAP -> "the compareSwap on ";
                }
                + peerName + " at offset " + remoteOffset;
    }

    @Override
    public void report(EventHandler handler, Channel channel) {
        handler.onAccessComplete(channel, id(), fetched());
    }

    @Override
    public void recycle() {
        queue.recycle(this);
    }

    @Override
    public void beforeFill(long position, long bytes, boolean byDevice) {
        if (byDevice) {
            destination.lendToDevice();
        } else {
            destination.beforeCopy(position);
        }
    }

    @Override
    public void pieceCompleted(long position, long bytes, boolean copied) {
        if (copied) {
            destination.afterCopy(position, bytes);
        }
        if (transfer.isComplete()) {
            destination.filled();
        }
    }

    @Override
    public void fillFailed(RuntimeException cause) {
        throw cause;
    }

    /** Starts as an atomic does, whose local memory is its own. */
    void aim(Rail rail, AccessKind newKind, RemoteRegion region, long offset, long bytes) {
        kind = newKind;
        remoteOffset = offset;
        length = bytes;
        fetched.set(ValueLayout.JAVA_LONG, 0, 0);
        transfer.begin(rail, newKind, region, offset, bytes);
        transfer.local(fetched, 0, null);
    }

    /** Makes the user's memory the local end, and takes over its registration, if it has one. */
    void borrow(MemorySegment local, @Nullable Registration registered, Watches watches) {
        registration = registered;
        transfer.local(local, 0, registered == null ? null : registered.memory());
        if (kind == AccessKind.READ) {
            destination = watches.destination(local, length, this);
            keep(destination);
        } else {
            keep(watches.source(SourceKind.SEGMENT, local, 0, length, this));
        }
    }

    String describeProgress() {
        return this + ": " + transfer.postedBytes() + " bytes posted, " + transfer.completedBytes() + " completed";
    }

    void release() {
        destination = Destination.UNWATCHED;
        transfer.forget();
        if (registration != null) {
            registration.release();
            registration = null;
        }
    }
}
