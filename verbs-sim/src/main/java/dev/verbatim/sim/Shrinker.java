package dev.verbatim.sim;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Takes steps, faults and jitter out of a failing scenario for as long as it fails in the same way. */
final class Shrinker {
    private static final int MAX_RUNS = 5000;
    private static final int MAX_SINGLE_TRIES = 32;

    // Real time decides only how far the shrinking gets; the result replays all the same.
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Function<Scenario, Outcome> runner;
    private final long startNanos = System.nanoTime();
    private Outcome best;
    private int runs;

    Shrinker(Function<Scenario, Outcome> runner, Outcome failed) {
        this.runner = runner;
        this.best = failed;
    }

    Scenario shrink() {
        attempt(best.scenario().withFaults(Faults.none()));
        // Steps go first, while faults still strike at random: scripted ones would miss their mark in a shorter run.
        removeChunks(Outcome::stepNumbers, (_, removed) -> best.scenario().skipping(removed));
        attempt(best.scenario().withFaults(Faults.exactly(best.injections())));
        int before;
        do {
            before = size();
            removeChunks(Outcome::injections, (kept, _) -> best.scenario().withFaults(Faults.exactly(kept)));
            removeChunks(Outcome::stepNumbers, (_, removed) -> best.scenario().skipping(removed));
            attempt(best.scenario().withoutJitter());
            trySingleFaults();
        } while (size() < before);
        return best.scenario();
    }

    // One fault often only adds the opportunities that bring another to its mark, which an earlier number hits alone.
    private void trySingleFaults() {
        for (Injection injection : best.injections()) {
            long last = Math.min(injection.opportunity(), MAX_SINGLE_TRIES);
            for (long opportunity = 1; opportunity <= last && best.injections().size() > 1; opportunity++) {
                attempt(best.scenario().withFaults(Faults.none().and(injection.fault(), opportunity)));
            }
        }
    }

    private int size() {
        return best.stepNumbers().size()
                + best.injections().size()
                + (best.scenario().schedule().jitter() ? 1 : 0);
    }

    /** Tries to remove halves, then quarters and so on down to single items, from the end backwards. */
    private <T> void removeChunks(Function<Outcome, List<T>> itemsOf, BiFunction<List<T>, List<T>, Scenario> without) {
        for (int chunk = Integer.highestOneBit(itemsOf.apply(best).size()); chunk > 0; chunk /= 2) {
            for (int end = itemsOf.apply(best).size(); end > 0 && hasBudget(); end -= chunk) {
                List<T> kept = new ArrayList<>(itemsOf.apply(best));
                end = Math.min(end, kept.size());
                List<T> range = kept.subList(Math.max(0, end - chunk), end);
                List<T> removed = List.copyOf(range);
                range.clear();
                attempt(without.apply(kept, removed));
            }
        }
    }

    private boolean hasBudget() {
        return !Thread.currentThread().isInterrupted()
                && runs < MAX_RUNS
                && System.nanoTime() - startNanos < PATIENCE.toNanos();
    }

    private void attempt(Scenario candidate) {
        if (hasBudget() && !candidate.equals(best.scenario())) {
            runs++;
            Outcome outcome = runner.apply(candidate);
            if (outcome.signature().equals(best.signature())) {
                best = outcome;
            }
        }
    }
}
