package dev.verbatim.onesided.progress;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.transfer.Target;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The blocking calls on operations. One that times out or is interrupted cuts off the ranks that it was waiting for, since
 * only destroying their rails gives the caller its memory back.
 */
public final class Waits {
    private final Host host;
    private final Duration timeout;
    private final Peers peers;
    private final Transfers transfers;
    private final Progress progress;
    private final MemorySegment fetched = MemorySegment.ofArray(new long[1]);

    public Waits(Host host, Duration timeout, Peers peers, Transfers transfers, Progress progress) {
        this.host = host;
        this.timeout = timeout;
        this.peers = peers;
        this.transfers = transfers;
        this.progress = progress;
    }

    /** Starts a put or a get, after waiting for room if need be. */
    public long start(AccessKind kind, Target target, long offset, MemorySegment local, long localOffset, long length) {
        transfers.check(kind, target, offset, local, localOffset, length);
        awaitRoom();
        return transfers.start(kind, target, offset, local, localOffset, length, 0, 0);
    }

    /** Starts an atomic whose result goes to the start of a segment. */
    public long startAtomic(
            AccessKind kind, Target target, long offset, long operand, long replacement, MemorySegment result) {
        transfers.check(kind, target, offset, result, 0, Long.BYTES);
        awaitRoom();
        return transfers.start(kind, target, offset, result, 0, Long.BYTES, operand, replacement);
    }

    /** Runs an atomic, and returns the word's old value. */
    public long atomic(AccessKind kind, Target target, long offset, long operand, long replacement) {
        await(startAtomic(kind, target, offset, operand, replacement, fetched));
        return fetched.get(ValueLayout.JAVA_LONG, 0);
    }

    public boolean test(long handle) {
        progress.pass();
        return transfers.awaitedRank(handle) < 0;
    }

    public void await(long handle) {
        int rank = transfers.awaitedRank(handle);
        if (rank < 0) {
            // A loop of plain copies must still serve moves, and let a simulation go on.
            progress.tick();
            host.yieldPoint();
            return;
        }
        long deadline = host.deadlineAfter(timeout);
        boolean inTime;
        do {
            inTime = step(rank, deadline);
        } while (transfers.awaitedRank(handle) >= 0 && inTime);
        if (!inTime && transfers.awaitedRank(handle) >= 0) {
            timeOut(rank);
            transfers.awaitedRank(handle);
        }
    }

    /** Waits until the operations on a rank, or on {@link Transfers#ALL}, have ended, and throws their failures. */
    public void fence(int rank) {
        drain(rank);
        transfers.throwFailures(rank);
    }

    /** Waits as {@link #fence} does, but leaves the failures to be thrown later. */
    public void drain(int rank) {
        long deadline = host.deadlineAfter(timeout);
        while (!transfers.isQuiet(rank)) {
            if (!step(rank, deadline)) {
                timeOut(rank);
            }
        }
        transfers.giveBack(rank);
    }

    private void awaitRoom() {
        if (transfers.hasRoom()) {
            return;
        }
        long deadline = host.deadlineAfter(timeout);
        while (!transfers.hasRoom()) {
            // The new operation has not started, so the others may go on.
            if (!progress.step(deadline) && !transfers.hasRoom()) {
                throw new VerbsException(
                        VerbsException.Reason.TIMED_OUT,
                        "none of the " + transfers.running() + " pending operations ended within " + timeout
                                + outstanding(Transfers.ALL));
            }
        }
    }

    private boolean step(int rank, long deadlineNanos) {
        try {
            return progress.step(deadlineNanos);
        } catch (VerbsException interrupted) {
            cutOff(rank, interrupted.reason(), _ -> "is cut off, as a wait for it was abandoned", interrupted);
            return true;
        }
    }

    private void timeOut(int rank) {
        cutOff(
                rank,
                VerbsException.Reason.TIMED_OUT,
                late -> "is cut off, as it did not answer within " + timeout
                        + " (if it is alive, it must make progress to pin"
                        + " memory on demand; a long transfer needs a longer timeout)" + outstanding(late),
                null);
    }

    private String outstanding(int rank) {
        return transfers.describe(rank) + Inspector.of(host).outstanding();
    }

    private void cutOff(
            int awaited, VerbsException.Reason reason, IntFunction<String> what, @Nullable Throwable cause) {
        for (int rank = 0; rank < peers.size(); rank++) {
            if ((awaited == Transfers.ALL || awaited == rank) && !transfers.isQuiet(rank)) {
                peers.lose(rank, reason, what.apply(rank), cause);
            }
        }
        peers.settle();
    }
}
