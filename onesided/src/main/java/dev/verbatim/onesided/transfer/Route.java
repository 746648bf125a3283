package dev.verbatim.onesided.transfer;

import dev.verbatim.onesided.firehose.Firehose;
import dev.verbatim.onesided.firehose.FirehoseTable;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The way to one peer, in two stages. Cutting runs ahead and acquires firehoses, so that several moves are under way at
 * once. Posting follows in the same order, and only then takes local pins and buffers. Posting never waits for cutting,
 * so the firehoses that cutting waits for always fall idle.
 */
final class Route {
    private static final int MAX_CUT_AHEAD = 32;
    private static final long MAX_PIECE_BYTES = 4 << 20;

    final int rank;
    final Rail[] rails;

    /** Whether it is among the routes that progress visits. */
    boolean listed;

    private final Workshop shop;
    private final FirehoseTable firehoses;
    private final int regionShift;
    private final Deque<Operation> uncut = new ArrayDeque<>(0);
    private final Deque<Piece> unposted = new ArrayDeque<>(0);
    private int running;
    private int inFlight;

    Route(int rank, Rail[] rails, Workshop shop, FirehoseTable firehoses) {
        this.rank = rank;
        this.rails = rails;
        this.shop = shop;
        this.firehoses = firehoses;
        this.regionShift = Integer.numberOfTrailingZeros(shop.settings.regionBytes());
    }

    /** Returns whether every operation has ended. */
    boolean isQuiet() {
        return running == 0;
    }

    boolean hasUnposted() {
        return !uncut.isEmpty() || !unposted.isEmpty();
    }

    boolean needsFlush() {
        for (Rail rail : rails) {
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
        while (!shop.peers.isLost(rank) && (postNext() || cutNext())) {
            steps++;
        }
        return steps + flush();
    }

    /** A WRITE completes before the target's processor need see it, so a READ follows the last one on each rail. */
    private int flush() {
        int posted = 0;
        for (int index = 0; index < rails.length && !shop.peers.isLost(rank); index++) {
            Rail rail = rails[index];
            if (rail.needsFlush() && rail.hasRoom() && shop.inFlight < shop.adapters.maxRequests()) {
                Vbuf sink = shop.local.sink;
                try {
                    rail.postFlush(
                            sink.region(rail.hca),
                            sink.offset() + ((long) rank * rails.length + index) % sink.capacity());
                    addInFlight(rail, rail.flush);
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
        if (inFlight > 0 || shop.inFlight == shop.adapters.maxRequests()) {
            return;
        }
        Operation probe = new Operation();
        probe.unfinished = 1; // It has no handle, so it must never end.
        try {
            rails[0].postEmpty(shop.adapters.batch(rails[0].hca));
            addInFlight(rails[0], shop.newPiece(probe, 0, 0, null));
        } catch (VerbsException failure) {
            loseToLocalFailure(failure);
        }
    }

    /** Takes the success of the oldest request on a rail. */
    void completed(int index) {
        Rail rail = rails[index];
        Piece piece = takeInFlight(rail);
        if (piece.operation.kind == Kind.PUT && piece.length > 0) {
            rail.landing.add(piece);
            return;
        }
        while ((piece.length > 0 || piece.equals(rail.flush)) && !rail.landing.isEmpty()) {
            end(rail.landing.remove());
        }
        if (piece.equals(rail.flush)) {
            return;
        }
        if (piece.buffer != null && piece.operation.kind.fetches()) {
            piece.operation.beforeWrite(piece);
            try {
                MemorySegment.copy(piece.buffer.segment(), 0, piece.operation.local, piece.localOffset(), piece.length);
            } catch (IllegalStateException | WrongThreadException unusable) {
                piece.operation.fail(unusable);
            }
        }
        if (piece.operation.kind.fetches()) {
            piece.operation.afterWrite(piece);
        }
        end(piece);
    }

    /** Destroys the rails, after which no device touches the operations' memory, and fails the operations. */
    void sever(RuntimeException cause) {
        for (Rail rail : rails) {
            rail.queuePair.close();
            rail.forgetPuts();
            unposted.addAll(rail.landing);
            rail.landing.clear();
            while (!rail.inFlight.isEmpty()) {
                Piece piece = takeInFlight(rail);
                if (!piece.equals(rail.flush)) {
                    unposted.add(piece);
                }
            }
        }
        while (!unposted.isEmpty()) {
            unposted.element().operation.fail(cause);
            end(unposted.remove());
        }
        while (!uncut.isEmpty()) {
            uncut.element().fail(cause);
            finishPartOf(uncut.remove());
        }
    }

    /** Returns every piece that has not ended. */
    List<Piece> pieces() {
        List<Piece> pieces = new ArrayList<>(unposted);
        for (Rail rail : rails) {
            pieces.addAll(rail.landing);
            pieces.addAll(rail.inFlight);
        }
        return pieces;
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
        long stride = needsFirehose || (!copied && rails.length > 1) ? 1L << regionShift : MAX_PIECE_BYTES;
        long start = operation.offset + operation.cutBytes;
        long end = Math.min(operation.offset + operation.length, (start & -stride) + stride);
        Firehose firehose = needsFirehose ? firehoses.acquire(target.window(), start) : null;
        int carried = 0;
        if (firehose != null) {
            end = Math.min(end, firehose.end());
        } else if (needsFirehose) {
            if (!firehoses.canMove()) {
                return false;
            }
            end = firehoses.uncoveredEnd(target.window(), start, end);
            carried = operation.kind == Kind.PUT ? (int) Math.min(end - start, FirehoseTable.PAYLOAD_BYTES) : 0;
            firehose = firehoses.move(target.window(), target.bytes(), start, end, nextBytesOf(operation, carried));
        }
        // A piece that the move has carried whole stays queued, so that nothing later overtakes its bytes.
        Piece piece = shop.newPiece(operation, operation.cutBytes, end - start, firehose);
        piece.skip(carried);
        unposted.add(piece);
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
            end(unposted.remove());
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
        shop.peers.lose(rank, failure.reason(), "is cut off, as the local device failed", failure);
    }

    /** Copies with the processor, once the atomics before it have completed. */
    private boolean copy(Piece piece, MemorySegment mapped) {
        if (inFlight > 0) {
            return false;
        }
        MemorySegment local = piece.operation.local;
        piece.operation.beforeWrite(piece); // Even a put's source may overlap its target.
        if (piece.operation.kind == Kind.PUT) {
            MemorySegment.copy(local, piece.localOffset(), mapped, piece.remoteOffset(), piece.length);
        } else {
            MemorySegment.copy(mapped, piece.remoteOffset(), local, piece.localOffset(), piece.length);
        }
        piece.operation.afterWrite(piece);
        VarHandle.fullFence();
        shop.host.wakeIdlers();
        end(unposted.remove());
        return true;
    }

    private boolean post(Piece piece) {
        Rail rail = rails[(int) ((piece.remoteOffset() >>> regionShift) % rails.length)];
        if (!rail.canTake(piece.operation.kind) || shop.inFlight == shop.adapters.maxRequests()) {
            return false;
        }
        Operation operation = piece.operation;
        if (operation.kind == Kind.PUT && piece.length <= shop.adapters.inlineBytes()) {
            rail.postInline(piece, shop.adapters.batch(rail.hca));
            addInFlight(rail, unposted.remove());
            return true;
        }
        if (!operation.located) {
            shop.local.locate(operation);
        }
        PinnedMemory pinned = operation.pinned;
        if (pinned == null) {
            return postThroughBuffer(piece, rail);
        }
        long offset = operation.local.address()
                + piece.localOffset()
                - pinned.segment().address();
        if (operation.kind.fetches()) {
            operation.beforeWrite(piece);
        }
        rail.post(piece, piece.length, pinned.region(rail.hca), offset);
        addInFlight(rail, unposted.remove());
        return true;
    }

    private boolean postThroughBuffer(Piece piece, Rail rail) {
        Operation operation = piece.operation;
        Vbuf buffer = shop.local.takeBuffer(operation.kind);
        if (buffer == null) {
            return false;
        }
        piece.buffer = buffer; // So that it is released with the piece if what follows throws.
        long length = Math.min(piece.length, buffer.capacity());
        if (operation.kind == Kind.PUT) {
            MemorySegment.copy(operation.local, piece.localOffset(), buffer.segment(), 0, length);
        }
        rail.post(piece, length, buffer.region(rail.hca), buffer.offset());
        if (piece.firehose != null) {
            firehoses.retain(piece.firehose);
        }
        Piece chunk = shop.newPiece(operation, piece.position, length, piece.firehose);
        chunk.buffer = buffer;
        piece.buffer = null;
        piece.skip(length);
        addInFlight(rail, chunk);
        return true;
    }

    private void addInFlight(Rail rail, Piece piece) {
        rail.add(piece);
        inFlight++;
        shop.inFlight++;
        shop.postedBytes += piece.length;
        shop.bouncedBytes += piece.buffer == null ? 0 : piece.length;
    }

    private Piece takeInFlight(Rail rail) {
        inFlight--;
        shop.inFlight--;
        return rail.takeCompleted();
    }

    private void end(Piece piece) {
        if (piece.firehose != null) {
            firehoses.release(piece.firehose);
        }
        shop.recycle(piece);
        finishPartOf(piece.operation);
    }

    private void finishPartOf(Operation operation) {
        if (--operation.unfinished == 0) {
            running--;
            shop.local.release(operation);
            shop.operations.end(operation);
        }
    }
}
