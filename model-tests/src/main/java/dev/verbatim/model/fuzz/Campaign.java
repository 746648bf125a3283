package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.schedule.ParallelSeeds;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Runs seeds on several threads, each seed on one target. The number of threads changes no result. */
public final class Campaign {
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

    /**
     * Runs seeds until they end or {@code goOn}, which the calling thread asks after each, says no.
     *
     * @throws VerbsException {@code INTERRUPTED} if the calling thread is
     */
    public Survey run(LongStream seeds, Predicate<Survey> goOn) {
        Survey survey = new Survey();
        runInOrder(seeds, seed -> targetOf(seed).run(seed), outcome -> {
            survey.add(outcome);
            return goOn.test(survey);
        });
        return survey;
    }

    /** Shrinks each of a survey's failures. */
    public List<Finding> shrink(Survey survey) {
        List<Outcome> failures = survey.failures();
        List<Finding> findings = new ArrayList<>();
        runInOrder(LongStream.range(0, failures.size()), index -> Finding.of(failures.get((int) index)), findings::add);
        return List.copyOf(findings);
    }

    /** The last digit alone would tie each target to one device profile, and to one shard. */
    Target targetOf(long seed) {
        int digitSum = 0;
        for (long rest = seed; rest != 0; rest >>>= 2) {
            digitSum += (int) (rest & 3);
        }
        return targets.get(digitSum % targets.size());
    }

    private <T> void runInOrder(LongStream numbers, LongFunction<T> run, Predicate<T> goOn) {
        // A simulation's threads are virtual, and taking turns with them is cheapest for a virtual thread.
        ParallelSeeds.run(numbers, threads, Thread.ofVirtual().name("fuzz-", 0), run, result -> {
            if (Thread.currentThread().isInterrupted()) {
                throw new VerbsException(VerbsException.Reason.INTERRUPTED, "the campaign was interrupted");
            }
            return goOn.test(result);
        });
    }
}
