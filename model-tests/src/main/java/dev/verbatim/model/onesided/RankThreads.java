package dev.verbatim.model.onesided;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One thread for each rank, which runs what a controlling thread hands it, and makes progress in between. */
final class RankThreads implements AutoCloseable {
    /** Ends a step that has met a legal failure. */
    static final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Enough for an order that waits several times over. */
    private static final int TIMEOUTS_PER_ORDER = 8;

    private static final Duration WHOLE_RUN = Duration.ofDays(1);

    private final class Hand {
        final int rank;
        final Host host;
        final Task<Boolean> thread;
        volatile @Nullable Consumer<Member> order;
        volatile boolean stalled;
        volatile boolean gone;
        boolean relieved;
        boolean killed;

        Hand(LocalJob ranks, int rank, Host host) {
            this.rank = rank;
            this.host = host;
            this.thread = host.spawn("rank" + rank, () -> serve(ranks));
        }

        private boolean serve(LocalJob ranks) {
            try (Job job = ranks.join(host, rank);
                    Arena arena = host.openArena()) {
                OneSided world =
                        OneSided.open(job, shape.config(host, timeout).sharedDirectory(stage.sharedDirectory(rank)));
                try {
                    Member member = new Member(world, shape, arena, model, losses);
                    while (obey(member)) {
                        host.spawn("deputy" + rank, () -> obey(member)).join(WHOLE_RUN);
                    }
                } finally {
                    world.abort();
                }
            } catch (RuntimeException | AssertionError thrown) {
                if (!killed) {
                    failure.compareAndSet(
                            null, new AssertionError("rank " + rank + ": " + thrown.getMessage(), thrown));
                    controller.wakeup();
                }
            }
            return true;
        }

        /** Returns true if another thread is to take over. */
        private boolean obey(Member member) {
            for (relieved = false; !dismissed && !gone && !relieved; ) {
                Consumer<Member> next = order;
                if (next != null) {
                    next.accept(member);
                    order = null;
                    controller.wakeup();
                } else if (stalled) {
                    host.tryIdle(host.deadlineAfter(WHOLE_RUN));
                } else {
                    member.world.progressUntil(() -> order != null || dismissed, timeout);
                }
            }
            return !dismissed && !gone;
        }
    }

    final Shape shape;
    final Stage stage;
    final Duration timeout;
    final SequentialMemory model;
    final Losses losses;

    private final List<Hand> hands = new ArrayList<>();
    private final Selector controller;
    private final AtomicReference<@Nullable AssertionError> failure = new AtomicReference<>();
    private volatile boolean dismissed;

    RankThreads(Shape shape, Stage stage, Duration timeout) {
        this.shape = shape;
        this.stage = stage;
        this.timeout = timeout;
        model = new SequentialMemory(shape);
        losses = new Losses(shape.ranks(), stage);
        List<Host> hosts =
                IntStream.range(0, shape.ranks()).mapToObj(stage::host).toList();
        controller = hosts.getFirst().openSelector();
        LocalJob ranks = LocalJob.ofSize(shape.ranks());
        hosts.forEach(host -> hands.add(new Hand(ranks, hands.size(), host)));
    }

    /** Reduces any number that is not negative to a rank. */
    int rank(int pick) {
        return pick % shape.ranks();
    }

    Host host(int rank) {
        return hands.get(rank).host;
    }

    boolean shareHost(int one, int other) {
        return host(one).name().equals(host(other).name());
    }

    boolean isGone(int rank) {
        return hands.get(rank).gone;
    }

    /**
     * Has one rank do something unless it is gone, and waits until it has.
     *
     * @throws Abandoned if it meets a legal failure
     */
    void on(int rank, Consumer<Member> order) {
        onSome(each -> each == rank, order);
    }

    /** Does as {@link #on} does, for all ranks at the same time. */
    void onAll(Consumer<Member> order) {
        onSome(_ -> true, order);
    }

    /** Does as {@link #onAll} does, for an order that is one collective call. */
    void meet(Consumer<Member> call) {
        AtomicInteger returned = new AtomicInteger();
        try {
            onAll(member -> {
                if (!join(member, call)) {
                    throw new Abandoned();
                }
                returned.incrementAndGet();
            });
        } catch (Abandoned failed) {
            Expect.that(returned.get() == 0 || !losses.isIntact(), "a collective call failed on some ranks only");
            throw failed;
        }
    }

    /** Has some ranks make no progress while the controller does something. */
    void stall(IntPredicate ranks, Runnable meanwhile) {
        onSome(ranks, member -> hands.get(member.rank).stalled = true);
        try {
            meanwhile.run();
        } finally {
            hands.forEach(hand -> hand.stalled = false);
            hands.stream().filter(hand -> !hand.gone).forEach(hand -> hand.host.wakeIdlers());
        }
    }

    /** Has another thread carry on for a rank. */
    void handOver(int rank) {
        on(rank, _ -> hands.get(rank).relieved = true);
    }

    /** Ends the orders to a rank that has closed. It is for that rank's thread to call. */
    void retire(int rank) {
        hands.get(rank).gone = true;
    }

    /** Kills the host of a rank, with all its ranks. */
    void kill(int rank, boolean silent) {
        for (Hand hand : hands) {
            hand.killed |= shareHost(rank, hand.rank);
            hand.gone |= hand.killed;
        }
        stage.kill(rank, silent);
    }

    /** Aborts the ranks that are still open, and waits for the threads. */
    @Override
    public void close() {
        dismissed = true;
        try (controller) {
            List<Hand> alive = hands.stream().filter(hand -> !hand.killed).toList();
            alive.forEach(hand -> hand.host.wakeIdlers());
            alive.forEach(hand -> hand.thread.join(timeout.multipliedBy(TIMEOUTS_PER_ORDER)));
        }
    }

    private void checkThreads() {
        AssertionError first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    /** Returns false if a rank that is out of step was refused. */
    private boolean join(Member member, Consumer<Member> call) {
        long deadline = member.host.deadlineAfter(timeout);
        try {
            call.accept(member);
            return true;
        } catch (VerbsException failed) {
            if (member.host.nanoTime() >= deadline) {
                if (losses.isDamaged() && String.valueOf(failed.getMessage()).contains("createHeap(")) {
                    // It has two rounds. Ranks that lose each other in the first stay away from the second.
                    losses.fallOutOfStep(member.rank);
                }
                member.judge(failed);
                Expect.that(losses.isAnyOutOfStep(), "a collective call lasted to its timeout: " + failed);
                losses.fallOutOfStep(member.rank);
                return false;
            }
            throw failed;
        } catch (IllegalStateException refused) {
            if (losses.mayBeOutOfStep(member.rank)
                    && String.valueOf(refused.getMessage()).contains("out of step")) {
                return false;
            }
            throw refused;
        }
    }

    private void onSome(IntPredicate ranks, Consumer<Member> order) {
        List<Hand> some = hands.stream()
                .filter(hand -> !hand.gone && ranks.test(hand.rank))
                .toList();
        AtomicInteger succeeded = new AtomicInteger();
        for (Hand hand : some) {
            hand.order = member -> {
                try {
                    succeeded.addAndGet(member.attempt(() -> order.accept(member)) ? 1 : 0);
                } catch (Abandoned judged) {
                    // The controller throws it, once the other ranks have finished too.
                }
            };
            hand.host.wakeIdlers();
        }
        Host clock = host(0);
        long deadline = clock.deadlineAfter(timeout.multipliedBy(TIMEOUTS_PER_ORDER));
        while (some.stream().anyMatch(hand -> hand.order != null)) {
            checkThreads();
            if (clock.nanoTime() >= deadline) {
                throw new AssertionError("a rank has been waiting for far longer than its timeout of " + timeout);
            }
            controller.select(deadline);
        }
        if (succeeded.get() < some.size()) {
            throw new Abandoned();
        }
    }
}
