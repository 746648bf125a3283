package dev.verbatim.onesided.transfer;

import dev.verbatim.onesided.firehose.Firehose;
import dev.verbatim.vbuf.Vbuf;
import org.jspecify.annotations.Nullable;

/** A part of an operation that has one rail and one remote key. Objects are reused. */
final class Piece {
    Operation operation;

    /** Where it starts within the operation. */
    long position;

    long length;

    /** The firehose to which it holds a reference. */
    @Nullable
    Firehose firehose;

    /** The bounce buffer that the device is using for it. */
    @Nullable
    Vbuf buffer;

    Piece(Operation operation) {
        this.operation = operation;
    }

    long remoteOffset() {
        return operation.offset + position;
    }

    long localOffset() {
        return operation.localOffset + position;
    }

    void skip(long bytes) {
        position += bytes;
        length -= bytes;
    }
}
