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

/** One queue pair to a peer, and the pieces in flight on it. Every request is signalled, so they complete one by one. */
final class Rail {
    private static final RemoteRegion NOWHERE = new RemoteRegion(0, 0, 0);

    final QueuePair queuePair;
    final int hca;
    final Deque<Piece> inFlight = new ArrayDeque<>(0);

    private final long id;
    private final int depth;
    private int fetchesInFlight;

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
        return inFlight.size() < depth && !(kind.stores() && fetchesInFlight > 0);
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

    /** Posts a WRITE of no bytes, for which a device checks no key. */
    void postEmpty(SendBatch batch) {
        batch.write(id, NOWHERE, 0).flags(SendFlags.SIGNALED);
        requirePosted(queuePair.post(batch) == 1);
    }

    Piece takeCompleted() {
        Piece piece = inFlight.remove();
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
