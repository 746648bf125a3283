package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.transport.RdmaTransfer;
import dev.verbatim.onesided.firehose.Firehose;
import dev.verbatim.verbs.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** A part of an operation that has one rail and one remote key. Objects are reused. */
final class Piece implements RdmaTransfer.Listener {
    // These stand for the requests on a rail that belong to no operation.
    static final Piece FLUSH = new Piece(new Operation());
    static final Piece PROBE = new Piece(new Operation());

    private static final long MAX_REQUEST_BYTES = 4 << 20;

    final RdmaTransfer transfer = new RdmaTransfer(MAX_REQUEST_BYTES, this);

    Operation operation;

    /** Where it starts within the operation. */
    long position;

    long length;

    /** The firehose to which it holds a reference. */
    @Nullable
    Firehose firehose;

    /** Null until its transfer has begun. */
    @Nullable
    RankRail rail;

    Piece(Operation operation) {
        this.operation = operation;
    }

    long remoteOffset() {
        return operation.offset + position;
    }

    long localOffset() {
        return operation.localOffset + position;
    }

    RemoteRegion region() {
        int hca = requireNonNull(rail).hca.index;
        return firehose != null
                ? firehose.region(hca)
                : requireNonNull(operation.target().keys()).get(hca);
    }

    long offsetInRegion() {
        return remoteOffset() - (firehose == null ? 0 : firehose.start());
    }

    void begin(RankRail chosen) {
        rail = chosen;
        transfer.begin(chosen, operation.kind, region(), offsetInRegion(), length);
        transfer.operands(operation.operand, operation.replacement);
    }

    @Override
    public void beforeFill(long at, long bytes, boolean byDevice) {
        operation.beforeWrite(position + at, bytes);
    }

    @Override
    public void pieceCompleted(long at, long bytes, boolean copied) {
        if (operation.kind.fetches()) {
            operation.afterWrite(position + at, bytes);
        }
    }

    @Override
    public void fillFailed(RuntimeException cause) {
        operation.fail(cause);
    }
}
