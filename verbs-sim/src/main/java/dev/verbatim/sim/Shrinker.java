package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.schedule.FaultCount;
import dev.verbatim.sim.schedule.Injector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Takes steps, faults and jitter out of a failing scenario for as long as it fails in the same way: first whole kinds of
 * fault, then steps, then single strikes. A strike is aimed by number, so taking anything out ahead of it makes it miss.
 * What is left is therefore tried again with strikes in other places.
 */
final class Shrinker {
    private static final int MAX_RUNS = 5000;
    private static final int MOST_SINGLE_AIMS = 256;
    private static final int RANDOM_AIMS = 24;

    // Real time decides only how far the shrinking gets; the result replays all the same.
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Function<Scenario, Outcome> simThread;
    private final long startNanos = System.nanoTime();
    private final RandomGenerator random;
    private final Set<String> tried = new HashSet<>();

    /** What is being cut down. Fewer steps are taken even at the price of more strikes, which may then go. */
    private Outcome current;

    private Outcome smallest;

    Shrinker(Function<Scenario, Outcome> simThread, Outcome failed) {
        this.simThread = simThread;
        this.current = failed;
        this.smallest = failed;
        this.random = new SplittableRandom(failed.scenario().seed());
    }

    Scenario shrink() {
        attempt(current.scenario().withFaults(Faults.none()));
        removeKinds();
        // While faults still strike at random, they follow the run as it gets shorter.
        removeSteps(this::attempt);
        for (Outcome before = null; !current.equals(before) && hasBudget(); ) {
            attempt(withStrikes(current.injections()));
            before = current;
            removeKinds();
            removeChunks(Outcome::injections, (kept, _) -> attempt(withStrikes(kept)));
            removeSteps(this::attempt);
            attempt(current.scenario().withoutJitter());
            if (current.equals(before)) {
                aimAnew();
            }
        }
        return smallest.scenario();
    }

    private void removeKinds() {
        for (Fault kind : current.faultCounts().keySet()) {
            attempt(current.scenario().withFaults(current.scenario().faults().without(kind)));
        }
    }

    private void removeSteps(Predicate<Scenario> attempt) {
        removeChunks(
                Outcome::stepNumbers,
                (_, removed) -> attempt.test(current.scenario().skipping(removed)));
    }

    /** Tries to remove halves, then quarters and so on down to single items, from the end backwards. */
    private <T> void removeChunks(Function<Outcome, List<T>> itemsOf, BiPredicate<List<T>, List<T>> without) {
        for (int chunk = Integer.highestOneBit(itemsOf.apply(current).size()); chunk > 0; chunk /= 2) {
            for (int end = itemsOf.apply(current).size(); end > 0 && hasBudget(); end -= chunk) {
                List<T> kept = new ArrayList<>(itemsOf.apply(current));
                end = Math.min(end, kept.size());
                List<T> range = kept.subList(Math.max(0, end - chunk), end);
                List<T> removed = List.copyOf(range);
                range.clear();
                var _ = without.test(kept, removed);
            }
        }
    }

    private void aimAnew() {
        if (current.injections().isEmpty()) {
            return;
        }
        if (current.injections().size() > 1 && aimOneStrike()) {
            return;
        }
        Outcome before = current;
        removeSteps(fewer -> aimAtRandom(fewer, Integer.MAX_VALUE));
        for (int round = 0;
                round < RANDOM_AIMS
                        && current.equals(before)
                        && current.injections().size() > 1;
                round++) {
            aimAtRandom(current.scenario(), current.injections().size() - 1);
        }
    }

    // One fault often only adds the opportunities that bring another to its mark, which another number hits alone.
    private boolean aimOneStrike() {
        for (Injection strike : current.injections()) {
            long first = Math.max(1, strike.opportunity() - MOST_SINGLE_AIMS);
            for (long opportunity = strike.opportunity() + 8; opportunity >= first; opportunity--) {
                if (attempt(withStrikes(List.of(new Injection(strike.fault(), opportunity))))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Scatters strikes of the kinds that matter over a scenario, more thickly than a seed would. */
    private boolean aimAtRandom(Scenario scenario, int mostStrikes) {
        List<Injection> strikes = current.injections();
        Map<Fault, FaultCount> counts = current.faultCounts();
        for (int aim = 0; aim < RANDOM_AIMS && hasBudget(); aim++) {
            List<Injection> others = new ArrayList<>();
            int copies = mostStrikes == Integer.MAX_VALUE ? 1 + aim % 3 : 1;
            for (Injection strike : strikes) {
                long last = requireNonNull(counts.get(strike.fault())).opportunities();
                for (int copy = 0; copy < (strike.fault().isSurvivable() ? copies : 1); copy++) {
                    others.add(new Injection(strike.fault(), 1 + random.nextLong(last)));
                }
            }
            Collections.shuffle(others, random);
            if (attempt(scenario.withFaults(
                    Faults.exactly(withinBudgets(others.stream().limit(mostStrikes)))))) {
                return true;
            }
        }
        return false;
    }

    // More strikes than a seed may have could fail a correct program, by its deadlines.
    private static List<Injection> withinBudgets(Stream<Injection> strikes) {
        Map<Fault, Integer> used = new EnumMap<>(Fault.class);
        return strikes.filter(strike -> used.merge(strike.fault(), 1, Integer::sum) <= Injector.budget(strike.fault()))
                .toList();
    }

    private Scenario withStrikes(List<Injection> strikes) {
        return current.scenario().withFaults(Faults.exactly(strikes));
    }

    private boolean hasBudget() {
        return !Thread.currentThread().isInterrupted()
                && tried.size() < MAX_RUNS
                && System.nanoTime() - startNanos < PATIENCE.toNanos();
    }

    private boolean attempt(Scenario candidate) {
        if (!hasBudget() || candidate.equals(current.scenario()) || !tried.add(candidate.token())) {
            return false;
        }
        Outcome outcome = simThread.apply(candidate);
        if (!outcome.signature().equals(current.signature())) {
            return false;
        }
        current = outcome;
        if (size(outcome) <= size(smallest)) {
            smallest = outcome;
        }
        return true;
    }

    private static int size(Outcome outcome) {
        return outcome.stepNumbers().size() + outcome.injections().size();
    }
}
