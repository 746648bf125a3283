package dev.verbatim.onesided.transfer;

import dev.verbatim.onesided.firehose.Firehose;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The pieces of all routes: their reuse, and the count of their requests, which share the completion queues. */
final class Pieces {
    /** How many more requests may be in flight on all rails together. */
    int room;

    long postedBytes;
    long bouncedBytes;

    private final Deque<Piece> spare = new ArrayDeque<>();

    Pieces(int maxRequests) {
        room = maxRequests;
    }

    /** Starts a piece, which takes over a reference to the firehose. */
    Piece take(Operation operation, long position, long length, @Nullable Firehose firehose) {
        Piece piece = spare.isEmpty() ? new Piece(operation) : spare.pop();
        piece.operation = operation;
        piece.position = position;
        piece.length = length;
        piece.firehose = firehose;
        operation.unfinished++;
        return piece;
    }

    void recycle(Piece piece) {
        piece.transfer.forget();
        piece.rail = null;
        piece.firehose = null;
        spare.push(piece);
    }
}
