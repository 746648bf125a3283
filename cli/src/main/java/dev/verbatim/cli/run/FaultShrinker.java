package dev.verbatim.cli.run;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Takes faults out of a run that failed in lockstep, for as long as it fails in the same way. */
public final class FaultShrinker {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final long startNanos = System.nanoTime();
    private RunResult smallest;

    private FaultShrinker(RunResult replayed) {
        this.smallest = replayed;
    }

    /** Returns nothing if the run does not replay. */
    public static Optional<RunResult> shrink(RunResult failed) {
        RunResult again = run(failed, failed.injections());
        if (again.digest() != failed.digest() || !again.signature().equals(failed.signature())) {
            return Optional.empty();
        }
        FaultShrinker shrinker = new FaultShrinker(again);
        shrinker.tryWithout(_ -> true);
        // A strike is aimed by its number among its kind, which other kinds shift the least.
        Stream.of(Fault.values()).forEach(kind -> shrinker.tryWithout(strike -> strike.fault() == kind));
        for (int chunk = Integer.highestOneBit(shrinker.strikes().size()); chunk > 0; chunk /= 2) {
            List<Injection> strikes = shrinker.strikes();
            for (int end = strikes.size(); end > 0; end -= chunk) {
                shrinker.tryWithout(strikes.subList(Math.max(0, end - chunk), end)::contains);
            }
        }
        return Optional.of(shrinker.smallest);
    }

    private List<Injection> strikes() {
        return smallest.injections();
    }

    private void tryWithout(Predicate<Injection> unwanted) {
        List<Injection> kept = strikes().stream().filter(unwanted.negate()).toList();
        if (kept.size() < strikes().size() && System.nanoTime() - startNanos < PATIENCE.toNanos()) {
            RunResult result = run(smallest, kept);
            smallest = result.signature().equals(smallest.signature()) ? result : smallest;
        }
    }

    private static RunResult run(RunResult like, List<Injection> strikes) {
        return Run.of(like.plan().with(like.plan().seed(), FaultChoice.exactly(strikes)), false, true, (_, _, _) -> {});
    }
}
