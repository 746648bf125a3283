package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Outcome;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Runs seeds on several threads, each seed on one target. Outcomes are taken in the order of their seeds, and whatever ran
 * beyond the last one taken is dropped, so the number of threads changes no result.
 */
public final class Campaign {
    /** Enough to keep the other threads busy while one has a slow seed. */
    private static final int SEEDS_AHEAD_PER_THREAD = 32;

    private final List<Target> targets;
    private final int threads;

    /** Creates a campaign in which the targets share the seeds evenly. */
    public Campaign(List<Target> targets, int threads) {
        if (targets.isEmpty() || threads < 1) {
            throw new IllegalArgumentException("a campaign needs a target and a thread");
        }
        this.targets = targets.stream().distinct().sorted().toList();
        this.threads = threads;
    }

    /** Runs seeds until they end or {@code goOn}, which the calling thread asks after each, says no. */
    public Survey run(LongStream seeds, Predicate<Survey> goOn) {
        Survey survey = new Survey();
        PrimitiveIterator.OfLong waiting = seeds.iterator();
        Deque<CompletableFuture<Outcome>> started = new ArrayDeque<>();
        try (ExecutorService workers = workers()) {
            try {
                do {
                    while (waiting.hasNext() && started.size() < (long) threads * SEEDS_AHEAD_PER_THREAD) {
                        long seed = waiting.nextLong();
                        started.add(CompletableFuture.supplyAsync(
                                () -> targetOf(seed).run(seed), workers));
                    }
                    if (started.isEmpty()) {
                        break;
                    }
                    survey.add(started.remove().join());
                } while (goOn.test(survey));
            } finally {
                started.forEach(surplus -> surplus.cancel(false));
            }
        }
        return survey;
    }

    /** Shrinks each of a survey's failures. */
    public List<Finding> shrink(Survey survey) {
        try (ExecutorService workers = workers()) {
            List<CompletableFuture<Finding>> findings = survey.failures().stream()
                    .map(failed -> CompletableFuture.supplyAsync(() -> Finding.of(failed), workers))
                    .toList();
            return findings.stream().map(CompletableFuture::join).toList();
        }
    }

    /** The last digit alone would tie each target to one device profile, and to one shard. */
    Target targetOf(long seed) {
        int digitSum = 0;
        for (long rest = seed; rest != 0; rest >>>= 2) {
            digitSum += (int) (rest & 3);
        }
        return targets.get(digitSum % targets.size());
    }

    /** A simulation's threads are virtual, and taking turns with them is cheapest for a virtual thread. */
    private ExecutorService workers() {
        return Executors.newFixedThreadPool(
                threads, Thread.ofVirtual().name("fuzz-", 0).factory());
    }
}
