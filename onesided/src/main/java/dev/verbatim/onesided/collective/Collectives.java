package dev.verbatim.onesided.collective;

import dev.verbatim.onesided.control.ControlMessages;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Topic;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.progress.Progress;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Each rank sends each other one message, and waits for theirs. A call fails on all ranks if it fails on one. It waits for
 * every rank that is left even then, so that those stay in step.
 */
public final class Collectives {
    /** A rank can be one call ahead of another, and no more. */
    private static final int MAX_UNREAD = 2;

    private static final int MAX_RANKS_NAMED = 8;

    /** Writes what one rank is told. */
    @FunctionalInterface
    public interface Writer {
        void write(int rank, ByteBuffer out);
    }

    /** Reads what one rank has told, and throws {@code IllegalArgumentException} if the protocol forbids it. */
    @FunctionalInterface
    public interface Parser<T> {
        T read(int rank, ByteBuffer in);
    }

    private final Host host;
    private final Inspector inspector;
    private final Duration timeout;
    private final Peers peers;
    private final ControlMessages messages;
    private final Progress progress;
    private final List<Deque<Contribution>> unread = new ArrayList<>();
    private long completed;
    private @Nullable String unfinished;

    public Collectives(Host host, Duration timeout, Peers peers, ControlMessages messages, Progress progress) {
        this.host = host;
        this.inspector = Inspector.of(host);
        this.timeout = timeout;
        this.peers = peers;
        this.messages = messages;
        this.progress = progress;
        ranks().forEach(_ -> unread.add(new ArrayDeque<>(MAX_UNREAD)));
        messages.subscribe(Topic.CONTRIBUTION, (rank, message) -> {
            Wire.require(unread.get(rank).size() < MAX_UNREAD, "it ran ahead of the collective calls");
            unread.get(rank).add(Contribution.read(message));
        });
    }

    /** Returns the number of calls so far, on which all ranks agree. */
    public long completed() {
        return completed;
    }

    /** Returns false once a call has been left unfinished, after which there can be no other. */
    public boolean isInStep() {
        return unfinished == null;
    }

    /** Does this rank's part of a call, and waits until all have done theirs. */
    public void agree(String call, Runnable part) {
        exchange(call, part, (_, _) -> {}, (rank, _) -> rank);
    }

    /** Does as {@link #agree} does, and returns what each rank had to tell this one, by rank. */
    public <T> List<T> exchange(String call, Runnable part, Writer writer, Parser<T> parser) {
        if (unfinished != null) {
            throw new IllegalStateException("cannot call " + call + ": rank " + peers.ownRank()
                    + " is out of step since its " + unfinished + " did not finish");
        }
        if (inspector.isTracing()) {
            inspector.trace("start of " + call);
        }
        RuntimeException ownFailure = failureOf(call, part);
        unfinished = call;
        for (int rank = 0; rank < peers.size(); rank++) {
            ByteBuffer value = Wire.writer();
            if (ownFailure == null) {
                writer.write(rank, value);
            }
            messages.send(rank, Topic.CONTRIBUTION, new Contribution(call, ownFailure, value.flip()).toBytes());
        }
        try {
            awaitAll(call);
        } catch (VerbsException abandoned) {
            if (ownFailure != null) {
                abandoned.addSuppressed(ownFailure);
            }
            throw abandoned;
        }
        unfinished = null;
        completed++;
        if (inspector.isTracing()) {
            inspector.trace("end of " + call);
        }
        return parse(call, judge(call, ownFailure), parser);
    }

    /** Does this rank's part. A loss fails it too, since the other ranks may still reach the one that is lost. */
    private @Nullable RuntimeException failureOf(String call, Runnable part) {
        try {
            part.run();
        } catch (RuntimeException failure) {
            return failure;
        }
        return firstLoss(call);
    }

    private @Nullable VerbsException firstLoss(String call) {
        OptionalInt lost = ranks().filter(peers::isLost).findFirst();
        return lost.isPresent() ? peers.failure(call + " failed", lost.getAsInt()) : null;
    }

    private void awaitAll(String call) {
        long deadline = host.deadlineAfter(timeout);
        for (int rank = 0; rank < peers.size(); rank++) {
            while (isAwaited(rank)) {
                if (!progress.step(deadline) && isAwaited(rank)) {
                    throw timedOut(call);
                }
            }
        }
    }

    private boolean isAwaited(int rank) {
        return !peers.isLost(rank) && (unread.get(rank).isEmpty() || !messages.isFlushed(rank));
    }

    private VerbsException timedOut(String call) {
        VerbsException loss = firstLoss(call);
        if (loss != null) {
            return loss;
        }
        List<Integer> late = ranks().filter(this::isAwaited).boxed().toList();
        String names = late.stream().limit(MAX_RANKS_NAMED).map(String::valueOf).collect(Collectors.joining(", "));
        return new VerbsException(
                VerbsException.Reason.TIMED_OUT,
                (late.size() == 1 ? "rank " : "ranks ") + names + (late.size() > MAX_RANKS_NAMED ? " and more" : "")
                        + " did not call " + call + " within " + timeout
                        + "; all ranks must make the same collective calls" + inspector.outstanding());
    }

    /** Takes one contribution of each rank, and throws the most telling of what went wrong. */
    private List<Contribution> judge(String call, @Nullable RuntimeException ownFailure) {
        List<Contribution> all = new ArrayList<>();
        RuntimeException mismatch = null;
        RuntimeException failure = ownFailure;
        for (int rank = 0; rank < peers.size(); rank++) {
            Contribution theirs = unread.get(rank).poll();
            if (theirs == null) {
                failure = failure != null ? failure : peers.failure(call + " failed", rank);
            } else if (!theirs.call().equals(call) && mismatch == null) {
                mismatch = new MismatchException("collective calls do not match: rank " + peers.ownRank() + " called "
                        + call + ", but rank " + rank + " called " + theirs.call());
            } else if (theirs.failure() instanceof VerbsException told && failure == null) {
                failure =
                        new VerbsException(told.reason(), call + " failed on rank " + rank + ": " + told.getMessage());
            } else {
                all.add(theirs);
            }
        }
        if (mismatch != null) {
            if (ownFailure != null) {
                mismatch.addSuppressed(ownFailure);
            }
            throw mismatch;
        }
        if (failure != null) {
            throw failure;
        }
        return all;
    }

    private <T> List<T> parse(String call, List<Contribution> all, Parser<T> parser) {
        List<T> values = new ArrayList<>();
        for (int rank = 0; rank < peers.size(); rank++) {
            try {
                values.add(parser.read(rank, all.get(rank).value()));
            } catch (BufferUnderflowException | IllegalArgumentException violation) {
                peers.loseForViolation(rank, violation);
                peers.settle();
                throw peers.failure(call + " failed", rank);
            }
        }
        return values;
    }

    private IntStream ranks() {
        return IntStream.range(0, peers.size());
    }
}
