package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** One queue pair to a peer, and the pieces in flight on it. Every request is signalled, so they complete one by one. */
final class Rail {
    private static final RemoteRegion NOWHERE = new RemoteRegion(0, 0, 0);

    final QueuePair queuePair;
    final int hca;
    final Deque<Piece> inFlight = new ArrayDeque<>(0);

    /** Puts that the target's device has, and its memory perhaps not yet. The next read to complete shows that it has. */
    final Deque<Piece> landing = new ArrayDeque<>(0);

    /** Stands for a flush among the pieces in flight. */
    final Piece flush = new Piece(new Operation());

    private final long id;
    private final int depth;
    private int fetchesInFlight;
    private @Nullable Piece unflushed;
    private boolean flushing;

    /** All its requests carry the id. */
    Rail(long id, int hca, QueuePair queuePair) {
        this.id = id;
        this.hca = hca;
        this.queuePair = queuePair;
        this.depth = queuePair.capacity().sendDepth();
    }

    /**
     * A store could take effect before an earlier read has read, so it waits here. The device's own fence would do, but
     * Soft-RoCE stalls for good if it retransmits a fenced request that has a read behind it.
     */
    boolean canTake(Kind kind) {
        return hasRoom() && !(kind.stores() && fetchesInFlight > 0);
    }

    /** Posts the first bytes of a piece. */
    void post(Piece piece, long length, MemoryRegion local, long offset) {
        Operation operation = piece.operation;
        RemoteRegion remote = remoteOf(piece);
        long at = offsetIn(piece);
        SendFlags flags = SendFlags.SIGNALED;
        requirePosted(
                switch (operation.kind) {
                    case PUT -> queuePair.postWrite(id, local, offset, length, remote, at, flags);
                    case GET -> queuePair.postRead(id, local, offset, length, remote, at, flags);
                    case FETCH_ADD -> queuePair.postFetchAdd(id, local, offset, remote, at, operation.operand, flags);
                    case COMPARE_SWAP ->
                        queuePair.postCompareSwap(
                                id, local, offset, remote, at, operation.operand, operation.replacement, flags);
                });
        fetchesInFlight += operation.kind.fetches() ? 1 : 0;
    }

    void postInline(Piece piece, SendBatch batch) {
        batch.write(id, remoteOf(piece), offsetIn(piece))
                .inline(piece.operation.local, piece.localOffset(), piece.length)
                .flags(SendFlags.SIGNALED);
        requirePosted(queuePair.post(batch) == 1);
    }

    /** Notes a piece that has been posted. */
    void add(Piece piece) {
        inFlight.add(piece);
        if (piece.length > 0) {
            unflushed = piece.operation.kind == Kind.PUT ? piece : null;
        }
    }

    /** Returns whether a put has no read behind it. One flush at a time serves all that are ahead of it. */
    boolean needsFlush() {
        return unflushed != null && !flushing;
    }

    boolean hasRoom() {
        return inFlight.size() < depth;
    }

    /** Reads back a byte of the last put, whose key holds until that put ends. Stores need not wait for this read. */
    void postFlush(MemoryRegion sink, long offset) {
        Piece put = requireNonNull(unflushed);
        requirePosted(queuePair.postRead(id, sink, offset, 1, remoteOf(put), offsetIn(put), SendFlags.SIGNALED));
        unflushed = null;
        flushing = true;
    }

    /** Posts a WRITE of no bytes, for which a device checks no key. */
    void postEmpty(SendBatch batch) {
        batch.write(id, NOWHERE, 0).flags(SendFlags.SIGNALED);
        requirePosted(queuePair.post(batch) == 1);
    }

    void forgetPuts() {
        unflushed = null;
    }

    Piece takeCompleted() {
        Piece piece = inFlight.remove();
        flushing &= !piece.equals(flush);
        fetchesInFlight -= piece.operation.kind.fetches() ? 1 : 0;
        return piece;
    }

    private RemoteRegion remoteOf(Piece piece) {
        return piece.firehose != null
                ? piece.firehose.region(hca)
                : requireNonNull(piece.operation.target().keys()).get(hca);
    }

    private static long offsetIn(Piece piece) {
        return piece.remoteOffset() - (piece.firehose == null ? 0 : piece.firehose.start());
    }

    private static void requirePosted(boolean posted) {
        if (!posted) {
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, "a send queue was full before its time");
        }
    }
}
