package dev.verbatim.onesided.transfer;

import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.device.Adapters;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.firehose.Firehose;
import dev.verbatim.verbs.Host;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** What the routes to all peers share, and the end of every piece and operation. */
final class Workshop {
    final Host host;
    final Settings settings;
    final Adapters adapters;
    final LocalMemory local;
    final Peers peers;
    final Operations operations;

    /** Requests on all rails together. */
    int inFlight;

    long postedBytes;
    long bouncedBytes;

    private final Deque<Piece> spare = new ArrayDeque<>();

    Workshop(Host host, Settings settings, Adapters adapters, LocalMemory local, Peers peers) {
        this.host = host;
        this.settings = settings;
        this.adapters = adapters;
        this.local = local;
        this.peers = peers;
        this.operations = new Operations(host, settings.maxPending());
    }

    /** Starts a piece, which takes over a reference to the firehose. */
    Piece newPiece(Operation operation, long position, long length, @Nullable Firehose firehose) {
        Piece piece = spare.isEmpty() ? new Piece(operation) : spare.pop();
        piece.operation = operation;
        piece.position = position;
        piece.length = length;
        piece.firehose = firehose;
        operation.unfinished++;
        return piece;
    }

    void recycle(Piece piece) {
        if (piece.buffer != null) {
            piece.buffer.release();
            piece.buffer = null;
        }
        piece.firehose = null;
        spare.push(piece);
    }
}
