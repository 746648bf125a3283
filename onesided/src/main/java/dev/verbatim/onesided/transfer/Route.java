package dev.verbatim.onesided.transfer;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.RdmaTransfer;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.firehose.Firehose;
import dev.verbatim.onesided.firehose.FirehoseTable;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The way to one peer, in two stages. Cutting runs ahead and acquires firehoses, so that several moves are under way at
 * once. Posting follows in the same order, and only then takes local pins and buffers. Posting never waits for cutting,
 * so the firehoses that cutting waits for always fall idle.
 */
final class Route {
    private static final int MAX_CUT_AHEAD = 32;

    final int rank;
    final RankRail[] rails;

    /** Whether it is among the routes that progress visits. */
    boolean listed;

    private final Host host;
    private final Peers peers;
    private final LocalMemory local;
    private final Operations operations;
    private final Pieces pieces;
    private final FirehoseTable firehoses;
    private final int regionShift;
    private final Deque<Operation> uncut = new ArrayDeque<>(0);
    private final Deque<Piece> unposted = new ArrayDeque<>(0);
    private int running;
    private int inFlight;

    Route(
            Host host,
            int rank,
            RankRail[] rails,
            int regionBytes,
            FirehoseTable firehoses,
            Peers peers,
            LocalMemory local,
            Operations operations,
            Pieces pieces) {
        this.host = host;
        this.rank = rank;
        this.rails = rails;
        this.regionShift = Integer.numberOfTrailingZeros(regionBytes);
        this.firehoses = firehoses;
        this.peers = peers;
        this.local = local;
        this.operations = operations;
        this.pieces = pieces;
    }

    /** Returns whether every operation has ended. */
    boolean isQuiet() {
        return running == 0;
    }

    boolean hasUnposted() {
        return !uncut.isEmpty() || !unposted.isEmpty();
    }

    boolean needsFlush() {
        for (RankRail rail : rails) {
            if (rail.needsFlush()) {
                return true;
            }
        }
        return false;
    }

    void add(Operation operation) {
        running++;
        uncut.add(operation);
    }

    /** Cuts and posts all that it can, and returns how many steps that took. */
    int advance() {
        int steps = flush();
        while (!peers.isLost(rank) && (postNext() || cutNext())) {
            steps++;
        }
        return steps + flush();
    }

    /** A WRITE completes before the target's processor need see it, so a READ follows the last one on each rail. */
    private int flush() {
        int posted = 0;
        for (int index = 0; index < rails.length && !peers.isLost(rank); index++) {
            RankRail rail = rails[index];
            if (rail.needsFlush() && rail.hasRoom() && pieces.room > 0) {
                try {
                    rail.postFlush(local.sink, ((long) rank * rails.length + index) % local.sink.capacity());
                    addInFlight(rail, Piece.FLUSH);
                    posted++;
                } catch (VerbsException failure) {
                    loseToLocalFailure(failure);
                }
            }
        }
        return posted;
    }

    /** Writes no bytes, unless a request is in flight that tells as much. */
    void probe() {
        if (inFlight > 0 || pieces.room == 0) {
            return;
        }
        try {
            rails[0].post(rails[0].batch().write(rails[0].id(null, 0, null), Rail.NOWHERE, 0));
            addInFlight(rails[0], Piece.PROBE);
        } catch (VerbsException failure) {
            loseToLocalFailure(failure);
        }
    }

    /** Takes the success of the oldest request on a rail. */
    void completed(int index, long id) {
        RankRail rail = rails[index];
        Piece piece = rail.inFlight.remove();
        inFlight--;
        pieces.room++;
        rail.retire(id, true);
        boolean isFlush = piece.equals(Piece.FLUSH);
        rail.flushing &= !isFlush;
        while ((isFlush || piece.operation.kind.fetches()) && !rail.landing.isEmpty()) {
            end(rail.landing.remove());
        }
        if (piece.rail != null && piece.transfer.isComplete()) {
            land(piece, rail);
        }
    }

    /** Destroys the rails, after which no device touches the operations' memory, and fails the operations. */
    void sever(RuntimeException cause) {
        List<Piece> open = pieces();
        for (RankRail rail : rails) {
            rail.queuePair.close();
            rail.abandon();
            rail.unflushed = null;
            rail.landing.clear();
            rail.inFlight.clear();
        }
        pieces.room += inFlight;
        inFlight = 0;
        unposted.clear();
        for (Piece piece : open) {
            piece.operation.fail(cause);
            end(piece);
        }
        while (!uncut.isEmpty()) {
            uncut.element().fail(cause);
            finishPartOf(uncut.remove());
        }
    }

    /** Returns every piece that has not ended. */
    List<Piece> pieces() {
        Set<Piece> open = new LinkedHashSet<>(unposted);
        for (RankRail rail : rails) {
            open.addAll(rail.landing);
            open.addAll(rail.inFlight);
        }
        open.removeAll(List.of(Piece.FLUSH, Piece.PROBE));
        return List.copyOf(open);
    }

    private boolean cutNext() {
        Operation operation = uncut.peek();
        if (operation == null || unposted.size() >= MAX_CUT_AHEAD) {
            return false;
        }
        if (operation.cutBytes < operation.length && operation.failure == null) {
            try {
                if (!cut(operation)) {
                    return false;
                }
            } catch (IllegalStateException | WrongThreadException unusable) {
                operation.fail(unusable);
            }
        }
        if (operation.cutBytes == operation.length || operation.failure != null) {
            finishPartOf(uncut.remove());
        }
        return true;
    }

    private boolean cut(Operation operation) {
        Target target = operation.target();
        boolean copied = operation.mapped() != null;
        boolean needsFirehose = !copied && target.keys() == null;
        long start = operation.offset + operation.cutBytes;
        long end = operation.offset + operation.length;
        if (needsFirehose || (!copied && rails.length > 1)) {
            end = Math.min(end, ((start >> regionShift) + 1) << regionShift);
        }
        Firehose firehose = needsFirehose ? firehoses.acquire(target.window(), start) : null;
        int carried = 0;
        if (firehose != null) {
            end = Math.min(end, firehose.end());
        } else if (needsFirehose) {
            if (!firehoses.canMove()) {
                return false;
            }
            end = firehoses.uncoveredEnd(target.window(), start, end);
            carried = operation.kind == AccessKind.WRITE ? (int) Math.min(end - start, FirehoseTable.PAYLOAD_BYTES) : 0;
            firehose = firehoses.move(target.window(), target.bytes(), start, end, nextBytesOf(operation, carried));
        }
        // A piece that the move has carried whole stays queued, so that nothing later overtakes its bytes.
        unposted.add(pieces.take(operation, operation.cutBytes + carried, end - start - carried, firehose));
        operation.cutBytes += end - start;
        return true;
    }

    private static ByteBuffer nextBytesOf(Operation operation, int count) {
        return ByteBuffer.wrap(operation
                .local
                .asSlice(operation.localOffset + operation.cutBytes, count)
                .toArray(ValueLayout.JAVA_BYTE));
    }

    private boolean postNext() {
        Piece piece = unposted.peek();
        if (piece == null || (piece.firehose != null && piece.firehose.isPending())) {
            return false;
        }
        Operation operation = piece.operation;
        VerbsException refusal = piece.firehose == null ? null : piece.firehose.refusal();
        if (refusal != null) {
            operation.fail(refusal);
        }
        if (piece.length == 0 || operation.failure != null) {
            giveUp(unposted.remove());
            return true;
        }
        try {
            MemorySegment mapped = operation.mapped();
            return mapped != null ? copy(piece, mapped) : post(piece);
        } catch (IllegalStateException | WrongThreadException unusable) {
            operation.fail(unusable);
        } catch (VerbsException failure) {
            loseToLocalFailure(failure);
        }
        return true;
    }

    private void loseToLocalFailure(VerbsException failure) {
        peers.lose(rank, failure.reason(), "is cut off, as the local device failed", failure);
    }

    /** Copies with the processor, once the atomics before it have completed. */
    private boolean copy(Piece piece, MemorySegment mapped) {
        if (inFlight > 0) {
            return false;
        }
        MemorySegment memory = piece.operation.local;
        piece.operation.beforeWrite(piece.position, piece.length); // Even a put's source may overlap its target.
        if (piece.operation.kind == AccessKind.WRITE) {
            MemorySegment.copy(memory, piece.localOffset(), mapped, piece.remoteOffset(), piece.length);
        } else {
            MemorySegment.copy(mapped, piece.remoteOffset(), memory, piece.localOffset(), piece.length);
        }
        piece.operation.afterWrite(piece.position, piece.length);
        VarHandle.fullFence();
        host.wakeIdlers();
        end(unposted.remove());
        return true;
    }

    private boolean post(Piece piece) {
        RankRail rail = rails[(int) ((piece.remoteOffset() >>> regionShift) % rails.length)];
        RdmaTransfer transfer = piece.transfer;
        Operation operation = piece.operation;
        if (piece.rail == null) {
            piece.begin(rail);
        }
        if (!transfer.canPost() || pieces.room == 0) {
            return false;
        }
        if (!operation.located && !transfer.isInline()) {
            local.locate(operation);
        }
        transfer.local(operation.local, piece.localOffset(), operation.pinned);
        long before = transfer.postedBytes();
        if (transfer.post(1) == 0) {
            return false;
        }
        pieces.postedBytes += transfer.postedBytes() - before;
        pieces.bouncedBytes += transfer.usesBuffers() ? transfer.postedBytes() - before : 0;
        rail.unflushed = operation.kind == AccessKind.WRITE ? piece : null;
        addInFlight(rail, piece);
        if (transfer.isPosted()) {
            unposted.remove();
        }
        return true;
    }

    private void addInFlight(RankRail rail, Piece piece) {
        assert pieces.room > 0;
        rail.inFlight.add(piece);
        inFlight++;
        pieces.room--;
    }

    /** Posts no more of a piece, which ends with the requests that it has made. */
    private void giveUp(Piece piece) {
        RankRail rail = piece.rail;
        if (rail == null || piece.transfer.postedBytes() == 0) {
            end(piece);
            return;
        }
        piece.transfer.cutShort();
        rail.unflushed = piece.operation.kind == AccessKind.WRITE ? piece : rail.unflushed;
        if (piece.transfer.isComplete()) {
            land(piece, rail);
        }
    }

    private void land(Piece piece, RankRail rail) {
        if (piece.operation.kind == AccessKind.WRITE) {
            rail.landing.add(piece);
        } else {
            end(piece);
        }
    }

    private void end(Piece piece) {
        if (piece.firehose != null) {
            firehoses.release(piece.firehose);
        }
        if (piece.rail != null && piece.equals(piece.rail.unflushed)) {
            // One that was given up may ask for a flush when an earlier one is about to end it.
            piece.rail.unflushed = null;
        }
        pieces.recycle(piece);
        finishPartOf(piece.operation);
    }

    private void finishPartOf(Operation operation) {
        if (--operation.unfinished == 0) {
            running--;
            local.release(operation);
            operations.end(operation);
        }
    }
}
