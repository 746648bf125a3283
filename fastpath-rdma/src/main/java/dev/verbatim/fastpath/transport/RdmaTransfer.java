package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A read, a write or an atomic on one rail, under one remote key. It is cut into pieces, each a work request: straight
 * from registered memory, inline, or through a buffer of the pool. Objects are reused.
 */
public final class RdmaTransfer implements WorkListener {
    /** Follows the pieces, which complete in order. Positions count from the start of the transfer. */
    public interface Listener {
        /** The device, or else a copy out of a buffer, is about to write local memory. */
        void beforeFill(long position, long bytes, boolean byDevice);

        /** Runs inside a poll, so it only takes note. */
        void pieceCompleted(long position, long bytes, boolean copied);

        /** The local memory was gone when a buffer was to be copied to it. Unless this throws, the piece completes. */
        void fillFailed(RuntimeException cause);
    }

    private final long pieceBytes;
    private final @Nullable Listener listener;

    private @Nullable Rail rail;
    private AccessKind kind = AccessKind.READ;
    private long length;

    /** The length, unless it has been cut short. */
    private long end;

    /** Null where the key is a peer's word, for one transfer. */
    private @Nullable RemoteRegion remote;

    /** An offset in the region, or else an address. */
    private long remoteStart;

    private int remoteKey;
    private long operand;
    private long replacement;
    private MemorySegment local = MemorySegment.NULL;
    private long localOffset;
    private @Nullable PinnedMemory pinned;
    private long posted;
    private long completed;
    private int inFlight;

    public RdmaTransfer(long pieceBytes, @Nullable Listener listener) {
        this.pieceBytes = pieceBytes;
        this.listener = listener;
    }

    /** Begins a transfer that keeps its order with others of this form on the rail. */
    public void begin(Rail newRail, AccessKind newKind, RemoteRegion region, long offset, long bytes) {
        begin(newRail, newKind, offset, 0, bytes);
        remote = region;
    }

    /** Begins a read or a write of memory that no other transfer touches. */
    public void begin(Rail newRail, AccessKind newKind, long address, int key, long bytes) {
        rail = newRail;
        kind = newKind;
        remote = null;
        remoteStart = address;
        remoteKey = key;
        length = bytes;
        end = bytes;
        posted = 0;
        completed = 0;
        inFlight = 0;
    }

    /** Sets the local end, and the registration that covers it; with none, the bytes are copied. */
    public void local(MemorySegment memory, long offset, @Nullable PinnedMemory registered) {
        local = memory;
        localOffset = offset;
        pinned = registered;
    }

    public void operands(long first, long second) {
        operand = first;
        replacement = second;
    }

    /** Lets go of the user's memory, which would stay reachable. */
    public void forget() {
        local(MemorySegment.NULL, 0, null);
    }

    /** Gives up what has not been posted. */
    public void cutShort() {
        end = posted;
    }

    /**
     * Returns whether only a lack of buffers could stop the next piece. A store could take effect before an earlier read
     * has read, so it waits here. The device's own fence would do, but Soft-RoCE stalls for good if it retransmits a
     * fenced request that has a read behind it.
     */
    public boolean canPost() {
        Rail on = requireNonNull(rail);
        return posted < end && on.hasRoom() && (remote == null || !kind.stores() || on.fetchesInFlight == 0);
    }

    /** Posts up to so many pieces, as far as the rail and the pool allow, and returns how many. */
    public int post(int most) {
        int pieces = 0;
        while (pieces < most && canPost() && postPiece(requireNonNull(rail))) {
            pieces++;
        }
        return pieces;
    }

    /** Returns whether it needs neither a registration nor a buffer. */
    public boolean isInline() {
        return kind == AccessKind.WRITE && length <= requireNonNull(rail).inlineBytes;
    }

    public boolean usesBuffers() {
        return pinned == null && !isInline();
    }

    public long postedBytes() {
        return posted;
    }

    public long completedBytes() {
        return completed;
    }

    public int piecesInFlight() {
        return inFlight;
    }

    public boolean isPosted() {
        return posted == end;
    }

    public boolean isComplete() {
        return completed == end;
    }

    @Override
    public void completed(long bytes, @Nullable Vbuf buffer) {
        assert inFlight > 0 && completed + bytes <= posted;
        inFlight--;
        requireNonNull(rail).fetchesInFlight -= holdsStores() ? 1 : 0;
        long position = completed;
        if (buffer != null && kind.fetches()) {
            copyOut(buffer, position, bytes, requireNonNull(listener));
        }
        completed += bytes;
        if (listener != null) {
            listener.pieceCompleted(position, bytes, buffer != null);
        }
    }

    /** A post throws if the local memory has gone, and the rail may live on. So only what was posted is logged. */
    private boolean postPiece(Rail on) {
        long bytes = Math.min(pieceBytes, length - posted);
        long at = localOffset + posted;
        Vbuf buffer = null;
        if (remote != null && isInline()) {
            on.post(on.batch().write(on.nextId(), remote, remoteStart + posted).inline(local, at, bytes));
        } else if (pinned != null) {
            if (listener != null && kind.fetches()) {
                listener.beforeFill(posted, bytes, true);
            }
            post(
                    on,
                    pinned.region(on.hca.index),
                    local.address() + at - pinned.segment().address(),
                    bytes);
        } else {
            buffer = on.hca.buffers.takeForSend(kind.fetches() ? Role.ONE_SIDED_GET : Role.ONE_SIDED_PUT);
            if (buffer == null) {
                return false;
            }
            bytes = Math.min(buffer.capacity(), length - posted);
            postThrough(on, buffer, at, bytes);
        }
        on.log.add(this, bytes, buffer);
        posted += bytes;
        inFlight++;
        on.fetchesInFlight += holdsStores() ? 1 : 0;
        return true;
    }

    private void post(Rail on, MemoryRegion region, long offset, long bytes) {
        long id = on.nextId();
        long at = remoteStart + posted;
        if (remote == null) {
            SendBatch batch = on.batch();
            on.post((kind.fetches() ? batch.rawRead(id, at, remoteKey) : batch.rawWrite(id, at, remoteKey))
                    .buffer(region, offset, bytes));
            return;
        }
        QueuePair queuePair = on.queuePair;
        SendFlags flags = on.log.flags(true);
        Rail.check(
                switch (kind) {
                    case READ -> queuePair.postRead(id, region, offset, bytes, remote, at, flags);
                    case WRITE -> queuePair.postWrite(id, region, offset, bytes, remote, at, flags);
                    case FETCH_ADD -> queuePair.postFetchAdd(id, region, offset, remote, at, operand, flags);
                    case COMPARE_SWAP ->
                        queuePair.postCompareSwap(id, region, offset, remote, at, operand, replacement, flags);
                });
    }

    private boolean holdsStores() {
        return remote != null && kind.fetches();
    }

    private void postThrough(Rail on, Vbuf buffer, long at, long bytes) {
        try {
            if (kind == AccessKind.WRITE) {
                MemorySegment.copy(local, at, buffer.segment(), 0, bytes);
            }
            post(on, buffer.region(on.hca.index), buffer.offset(), bytes);
        } catch (Throwable unposted) {
            on.hca.buffers.release(buffer);
            throw unposted;
        }
    }

    private void copyOut(Vbuf buffer, long position, long bytes, Listener told) {
        told.beforeFill(position, bytes, false);
        try {
            MemorySegment.copy(buffer.segment(), 0, local, localOffset + position, bytes);
        } catch (IllegalStateException | WrongThreadException unusable) {
            told.fillFailed(unusable);
        }
    }
}
