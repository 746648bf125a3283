package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.transport.Hca;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.QueuePairSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A rail to a rank, and the pieces on it. Every request is signalled, so they complete one by one. */
final class RankRail extends Rail {
    /** The piece of each request. */
    final Deque<Piece> inFlight = new ArrayDeque<>(0);

    /** Puts that the target's device has, and its memory perhaps not yet. The next read to complete shows that it has. */
    final Deque<Piece> landing = new ArrayDeque<>(0);

    /** The last put, unless a read is behind it. */
    @Nullable
    Piece unflushed;

    boolean flushing;

    RankRail(Hca hca, int index, int serial, QueuePairSpec spec) {
        super(hca, index, serial, spec);
    }

    /** Returns whether a put has no read behind it. One flush at a time serves all that are ahead of it. */
    boolean needsFlush() {
        return unflushed != null && !flushing;
    }

    /** Reads back a byte of the last put, whose key holds until that put ends. Stores need not wait for this read. */
    void postFlush(Vbuf sink, long offset) {
        Piece put = requireNonNull(unflushed);
        long id = id(null, 0, null);
        check(queuePair.postRead(
                id,
                sink.region(hca.index),
                sink.offset() + offset,
                1,
                put.region(),
                put.offsetInRegion(),
                log.flags(true)));
        unflushed = null;
        flushing = true;
    }
}
