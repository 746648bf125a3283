package dev.verbatim.fastpath.job;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job whose ranks share a JVM: threads of one host, or the hosts of one simulation. Any thread may use it.
 *
 * {@snippet :
 * LocalJob ranks = LocalJob.ofSize(4);
 * for (int each = 0; each < ranks.size(); each++) {
 *     int rank = each;
 *     sim.spawn("node" + rank, host -> {
 *         try (Job job = ranks.join(host, rank)) {
 *             return myProgram(job);
 *         }
 *     });
 * }
 * }
 */
public final class LocalJob {
    // There is no lock, as the ranks' hosts share none, and a rank that is killed must not hold up the rest.
    private final AtomicReferenceArray<@Nullable Member> members;
    private final AtomicReference<Round> current;
    private volatile boolean anyLeft;

    private LocalJob(int size) {
        members = new AtomicReferenceArray<>(size);
        current = new AtomicReference<>(new Round(size));
    }

    /**
     * Creates a job that no rank has joined yet.
     *
     * @throws IllegalArgumentException unless the size is positive
     */
    public static LocalJob ofSize(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("a job needs at least 1 rank, not " + size);
        }
        return new LocalJob(size);
    }

    /** Returns the number of ranks. */
    public int size() {
        return members.length();
    }

    /**
     * Takes a rank, without waiting for the others.
     *
     * @throws IllegalArgumentException if the job has no such rank
     * @throws IllegalStateException if the rank was taken before
     */
    public Job join(Host host, int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("the job has the ranks 0 to " + (size() - 1) + ", not " + rank);
        }
        return Job.open(host, _ -> {
            Member member = new Member(rank);
            if (!members.compareAndSet(rank, null, member)) {
                throw new IllegalStateException("rank " + rank + " has joined already; give each its own number");
            }
            return member;
        });
    }

    private void wakeAll() {
        for (int rank = 0; rank < size(); rank++) {
            Member member = members.get(rank);
            Waiter waiter = member == null ? null : member.waiting;
            if (waiter != null) {
                waiter.wake();
            }
        }
    }

    private boolean hasLeft(int rank) {
        Member member = members.get(rank);
        return member != null && member.left;
    }

    private static final class Entry {
        final Step.Kind kind;
        final byte[] value;

        Entry(Step.Kind kind, byte[] value) {
            this.kind = kind;
            this.value = value;
        }
    }

    private static final class Round {
        final AtomicReferenceArray<@Nullable Entry> entries;
        final AtomicInteger arrivals = new AtomicInteger();
        volatile boolean complete;

        Round(int size) {
            entries = new AtomicReferenceArray<>(size);
        }

        boolean lacks(int rank) {
            return entries.get(rank) == null;
        }
    }

    private final class Member implements Membership {
        private final int rank;
        private volatile @Nullable Waiter waiting;
        private volatile boolean left;

        Member(int rank) {
            this.rank = rank;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public int size() {
            return members.length();
        }

        @Override
        public List<byte[]> collect(Step step, byte[] value, Deadline deadline, Waiter waiter) {
            Round round = arrive(new Entry(step.kind(), value.clone()));
            waiting = waiter;
            try {
                waiter.await(() -> round.complete || (anyLeft && deserters(round).length > 0), deadline.remaining());
            } finally {
                waiting = null;
            }
            requireAll(round, step, deadline);
            List<byte[]> values = new ArrayList<>();
            for (int other = 0; other < size(); other++) {
                Entry entry = requireNonNull(round.entries.get(other));
                step.requireSame(rank, other, entry.kind);
                if (step.kind() == Step.Kind.EXCHANGE) {
                    values.add(entry.value.clone());
                }
            }
            return List.copyOf(values);
        }

        private Round arrive(Entry entry) {
            Round round = requireNonNull(current.get());
            round.entries.set(rank, entry);
            if (round.arrivals.incrementAndGet() == size()) {
                // In this order, so that nobody goes on to find the old round.
                current.set(new Round(size()));
                round.complete = true;
                wakeAll();
            }
            return round;
        }

        private int[] deserters(Round round) {
            return IntStream.range(0, size())
                    .filter(other -> hasLeft(other) && round.lacks(other))
                    .toArray();
        }

        private void requireAll(Round round, Step step, Deadline deadline) {
            if (round.complete) {
                return;
            }
            int[] deserters = deserters(round);
            if (deserters.length > 0) {
                throw new VerbsException(
                        VerbsException.Reason.DISCONNECTED,
                        RankList.of(Arrays.stream(deserters)) + " left the job before the " + step);
            }
            int[] absent = IntStream.range(0, size())
                    .filter(other -> members.get(other) == null)
                    .toArray();
            throw deadline.missed(
                    RankList.of(IntStream.range(0, size()).filter(round::lacks)) + " did not reach the " + step,
                    absent.length == 0
                            ? "all ranks must make the same calls"
                            : RankList.of(Arrays.stream(absent)) + " of the " + size() + " never joined");
        }

        @Override
        public void leave() {
            left = true;
            anyLeft = true;
            wakeAll();
        }
    }
}
