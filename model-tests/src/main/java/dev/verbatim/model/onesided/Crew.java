package dev.verbatim.model.onesided;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One thread for each rank, which runs what a controlling thread hands it, and makes progress in between. */
final class Crew implements AutoCloseable {
    /** Enough for an order that waits several times over. */
    private static final int TIMEOUTS_PER_ORDER = 8;

    private final class Hand {
        final Host host;
        volatile @Nullable Consumer<Member> order;
        boolean finished;

        Hand(Host host) {
            this.host = host;
        }

        boolean serve(LocalJob ranks, int rank) {
            try (Job job = ranks.join(host, rank);
                    Arena arena = host.openArena()) {
                OneSided world = OneSided.open(job, shape.config(host, timeout));
                try {
                    obey(new Member(world, shape, arena));
                } finally {
                    world.abort();
                }
            } catch (RuntimeException | AssertionError thrown) {
                failure.compareAndSet(null, new AssertionError("rank " + rank + ": " + thrown.getMessage(), thrown));
                controller.wakeup();
            }
            return true;
        }

        private void obey(Member member) {
            while (!dismissed && !finished) {
                Consumer<Member> next = order;
                if (next == null) {
                    member.world.progressUntil(() -> order != null || dismissed, timeout);
                } else {
                    next.accept(member);
                    order = null;
                    controller.wakeup();
                }
            }
        }
    }

    private final Shape shape;
    private final Duration timeout;
    private final List<Hand> hands;
    private final List<Task<Boolean>> threads = new ArrayList<>();
    private final Selector controller;
    private final AtomicReference<@Nullable AssertionError> failure = new AtomicReference<>();
    private volatile boolean dismissed;

    Crew(Shape shape, IntFunction<Host> hosts, Duration timeout) {
        this.shape = shape;
        this.timeout = timeout;
        hands = IntStream.range(0, shape.ranks()).mapToObj(hosts).map(Hand::new).toList();
        controller = hands.getFirst().host.openSelector();
        LocalJob ranks = LocalJob.ofSize(shape.ranks());
        for (Hand hand : hands) {
            int rank = threads.size();
            threads.add(hand.host.spawn("rank" + rank, () -> hand.serve(ranks, rank)));
        }
    }

    /** Has one rank do something, and waits until it has. */
    void on(int rank, Consumer<Member> order) {
        run(List.of(hands.get(rank)), order);
    }

    /** Has all ranks do something at the same time, and waits until they have. */
    void onAll(Consumer<Member> order) {
        run(hands, order);
    }

    /** Has all ranks close together. */
    void finish() {
        onAll(member -> {
            member.world.close();
            hands.get(member.world.rank()).finished = true;
        });
    }

    /** Aborts the ranks that are still open, and waits for the threads. */
    @Override
    public void close() {
        dismissed = true;
        try (controller) {
            hands.forEach(hand -> hand.host.wakeIdlers());
            threads.forEach(thread -> thread.join(timeout.multipliedBy(TIMEOUTS_PER_ORDER)));
        }
    }

    private void run(List<Hand> some, Consumer<Member> order) {
        for (Hand hand : some) {
            hand.order = order;
            hand.host.wakeIdlers();
        }
        Host clock = hands.getFirst().host;
        long deadline = clock.deadlineAfter(timeout.multipliedBy(TIMEOUTS_PER_ORDER));
        while (some.stream().anyMatch(hand -> hand.order != null)) {
            AssertionError first = failure.get();
            if (first != null) {
                throw first;
            }
            if (clock.nanoTime() >= deadline) {
                throw new AssertionError("a rank has been waiting for far longer than its timeout of " + timeout);
            }
            controller.select(deadline);
        }
    }
}
