package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.machine.SimulationScope;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.FaultCount;
import dev.verbatim.sim.schedule.Injector;
import dev.verbatim.sim.schedule.ParallelSeeds;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one experiment in a fresh simulation for each seed. The seed picks the device profile, the faults, the timing
 * and the {@linkplain Simulation#workload workload}. Immutable, and usable from many threads if the experiment is.
 *
 * <p>After the experiment returns, the fuzzer runs any bodies that are left, and checks for leaks and for tasks whose
 * failure nobody took. For up to half of the seeds the experiment runs twice: once with faults at its start, while their
 * opportunities are counted, and then with faults all through it.
 *
 * {@snippet :
 * Fuzzer fuzzer = Fuzzer.of("echo", sim -> echoTest(sim));
 * fuzzer.search(1, 1000).ifPresent(found -> IO.println(found.report() + found.scenario().token()));
 * }
 */
public final class Fuzzer {
    private static final int TRACE_EVENTS = 200_000;
    private static final int SEEDS_RUN_TWICE = 3;
    private static final int MOST_WARM_UPS = 3;
    private static final int WARNINGS_SHOWN = 4;

    /** What is run. It must keep no state from one run to the next. */
    @FunctionalInterface
    public interface Experiment {
        /** Sets the simulation up, drives it and asserts. Whatever it throws is a failure. */
        void run(Simulation simulation) throws Throwable;
    }

    private final String label;
    private final Experiment experiment;

    // Set only on a fresh copy.
    private Faults faults = Faults.hostile();
    private List<String> profiles =
            DeviceProfile.builtIn().stream().map(DeviceProfile::name).toList();
    private Limits limits = Limits.DEFAULT;
    private boolean requiresDeterminism;
    private int threads = 1;
    private Consumer<String> warningHandler = Warnings::log;

    private Fuzzer(String label, Experiment experiment) {
        this.label = requireNonNull(label, "label");
        this.experiment = requireNonNull(experiment, "experiment");
    }

    /** Creates a fuzzer with {@link Faults#hostile()} and the {@linkplain DeviceProfile#builtIn() built-in} profiles. Its tokens carry the label. */
    public static Fuzzer of(String label, Experiment experiment) {
        return new Fuzzer(label, experiment);
    }

    private Fuzzer with(Consumer<Fuzzer> change) {
        Fuzzer copy = new Fuzzer(label, experiment);
        copy.faults = faults;
        copy.profiles = profiles;
        copy.limits = limits;
        copy.requiresDeterminism = requiresDeterminism;
        copy.threads = threads;
        copy.warningHandler = warningHandler;
        change.accept(copy);
        return copy;
    }

    /** Sets the faults. */
    public Fuzzer faults(Faults chosen) {
        return with(copy -> copy.faults = requireNonNull(chosen, "faults"));
    }

    /** Sets {@link Simulation.Builder#timeLimit}. */
    public Fuzzer timeLimit(Duration limit) {
        return with(copy -> copy.limits = new Limits(limit, limits.events()));
    }

    /** Sets {@link Simulation.Builder#eventLimit}, which here holds for the whole of each run. */
    public Fuzzer eventLimit(long events) {
        return with(copy -> copy.limits = new Limits(limits.time(), events));
    }

    /** Sets whether {@link #search} throws, rather than warns, if a seed that passed takes another course when run again. */
    public Fuzzer requireDeterminism(boolean required) {
        return with(copy -> copy.requiresDeterminism = required);
    }

    /**
     * Sets how many seeds {@link #search} runs at once; by default one, on the calling thread. With more, the experiment
     * runs on other threads too, and must be safe for that. The result and the warnings stay the same.
     *
     * {@snippet :
     * fuzzer.threads(Runtime.getRuntime().availableProcessors()).search(1, 100_000);
     * }
     *
     * @throws IllegalArgumentException if there is not at least one
     */
    public Fuzzer threads(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("a search needs at least 1 thread, not " + count);
        }
        return with(copy -> copy.threads = count);
    }

    /** Sets what takes the warnings of a {@link #search} that passes. By default, the logger {@code dev.verbatim.sim}. */
    public Fuzzer onWarning(Consumer<String> handler) {
        return with(copy -> copy.warningHandler = requireNonNull(handler, "handler"));
    }

    /**
     * Sets the profiles that the seeds take in turn, by name or {@linkplain DeviceProfile#group group}. For one of your own, pass it to {@code addHost}.
     *
     * @throws IllegalArgumentException if there is none, or one is unknown
     */
    public Fuzzer profiles(String... names) {
        if (names.length == 0) {
            throw new IllegalArgumentException("name at least one profile");
        }
        return with(copy -> copy.profiles = Arrays.stream(names)
                .flatMap(name -> DeviceProfile.group(name).stream())
                .map(DeviceProfile::name)
                .toList());
    }

    /** Returns the scenario of a seed. */
    public Scenario scenario(long seed) {
        return new Scenario(
                label, new Schedule(seed, true), profiles.get(Math.floorMod(seed, profiles.size())), faults, Set.of());
    }

    /** Runs a scenario quickly, without recording events or the lines that posted requests. */
    public Outcome run(Scenario scenario) {
        return run(scenario, 0, FailureRecorder.Audience.FUZZER);
    }

    /** Runs a scenario with everything recorded, up to its last 200,000 events. It takes the same course as {@link #run}. */
    public Outcome replay(Scenario scenario) {
        return run(scenario, TRACE_EVENTS, FailureRecorder.Audience.FUZZER);
    }

    /**
     * Shrinks a failure's workload, faults and schedule, for at most 5,000 runs or 30 seconds, and replays the result. A
     * run that reached the limit on events is returned as it is, and so is one that, under the agent, fails only the first time that its code runs.
     *
     * @throws IllegalArgumentException if the outcome is not a failure
     * @throws IllegalStateException if the failure does not repeat, because the experiment is not deterministic
     */
    public Outcome shrink(Outcome failed) {
        Throwable failure =
                failed.failure().orElseThrow(() -> new IllegalArgumentException("only a failure can be shrunk"));
        if (failed.isOverLimit() || failed.ranNewCode()) {
            return failed;
        }
        Outcome again = run(failed.scenario());
        throwIfInterrupted(again);
        if (again.digest() != failed.digest() || !again.signature().equals(failed.signature())) {
            throw new IllegalStateException(
                    "seed " + failed.scenario().seed()
                            + " failed, but took another course when run again. Look for"
                            + (threads > 1 ? " state shared between threads or local to one," : "")
                            + " state kept between runs, the JDK's clock or randomness, or iteration in hash order",
                    failure);
        }
        // Taking something out may leave a run that never ends.
        Fuzzer brief = eventLimit(Math.min(limits.events(), Math.max(10 * failed.events(), 1_000_000)));
        Outcome shrunk = replay(
                new Shrinker(scenario -> brief.run(scenario, 0, FailureRecorder.Audience.SHRINKER), failed).shrink());
        // An experiment that is not deterministic may have failed twice by chance.
        return shrunk.failed() ? shrunk : failed;
    }

    /**
     * Runs {@code seeds} seeds, and returns the first failure in their order, shrunk. If all pass, it runs the first three
     * again, and warns if one takes another course, or if a kind of fault never struck.
     *
     * @throws IllegalStateException as {@link #shrink} does, or as {@link #requireDeterminism} asks
     * @throws VerbsException {@code INTERRUPTED} as soon as the calling thread is
     */
    public Optional<Outcome> search(long firstSeed, long seeds) {
        List<Outcome> toRepeat = new ArrayList<>();
        Map<Fault, FaultCount> counts = new EnumMap<>(Fault.class);
        Set<String> warnings = new LinkedHashSet<>();
        List<Outcome> failed = new ArrayList<>();
        runInOrder(LongStream.range(0, seeds).map(index -> firstSeed + index), outcome -> {
            if (outcome.failed()) {
                failed.add(outcome);
                return false;
            }
            if (toRepeat.size() < SEEDS_RUN_TWICE) {
                toRepeat.add(outcome);
            }
            outcome.faultCounts().forEach((fault, count) -> counts.merge(fault, count, FaultCount::plus));
            outcome.ownWarnings().stream()
                    .limit(Math.max(0, WARNINGS_SHOWN - warnings.size()))
                    .forEach(warnings::add);
            return true;
        });
        if (!failed.isEmpty()) {
            return Optional.of(shrink(failed.getFirst()));
        }
        for (Outcome first : toRepeat) {
            Outcome again = run(first.scenario());
            throwIfInterrupted(again);
            if (again.failed()) {
                return Optional.of(shrink(again));
            }
            if (again.digest() != first.digest()) {
                String difference = Divergence.explain(first, again, this::replay);
                if (requiresDeterminism) {
                    throw new IllegalStateException(difference);
                }
                warnings.add(difference);
                break;
            }
        }
        warnings.addAll(MissedFaults.describe(counts));
        if (!warnings.isEmpty()) {
            warningHandler.accept(label + " passed " + seeds + (seeds == 1 ? " seed" : " seeds") + ", but:\n  "
                    + String.join("\n  ", warnings));
        }
        return Optional.empty();
    }

    private void runInOrder(LongStream seeds, Predicate<Outcome> goOn) {
        LongFunction<Outcome> run = seed -> {
            Outcome outcome = run(scenario(seed));
            throwIfInterrupted(outcome);
            return outcome;
        };
        if (threads == 1) {
            for (PrimitiveIterator.OfLong each = seeds.iterator();
                    each.hasNext() && goOn.test(run.apply(each.nextLong())); ) {}
            return;
        }
        // Bodies that spin can take every carrier, and the threads that must notice that would then never run if
        // virtual.
        ParallelSeeds.run(seeds, threads, Thread.ofPlatform().daemon().name("fuzzer-", 0), run, outcome -> {
            throwIfInterrupted(outcome);
            return goOn.test(outcome);
        });
    }

    private static void throwIfInterrupted(Outcome last) {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(
                    VerbsException.Reason.INTERRUPTED,
                    "interrupted at seed " + last.scenario().seed() + ", whose token is "
                            + last.scenario().token(),
                    last.failure().orElse(null));
        }
    }

    private Outcome run(Scenario scenario, int traceEvents, FailureRecorder.Audience audience) {
        if (!Injector.wantsCensus(scenario.seed(), scenario.faults())) {
            return run(scenario, traceEvents, audience, null);
        }
        Outcome pilot = run(scenario, traceEvents, audience, Map.of());
        Map<Fault, Long> census = new EnumMap<>(Fault.class);
        pilot.faultCounts().forEach((fault, count) -> census.put(fault, count.opportunities()));
        // The pilot does no damage. A test that asks for nothing else may count on some, so its pilot is not judged.
        boolean judged = scenario.faults().random().stream().anyMatch(Fault::isSurvivable) || pilot.isOverLimit();
        if ((pilot.failed() && (judged || Thread.currentThread().isInterrupted()))
                || !Injector.wantsSecondRun(scenario.seed(), census)) {
            return pilot;
        }
        Outcome spread = run(scenario, traceEvents, audience, census);
        return pilot.failed()
                ? spread.withWarning("without the faults that it asks for, it fails: "
                        + pilot.summary().lines().findFirst().orElse(""))
                : spread;
    }

    /** Code that runs for the first time may fill static caches, so under the agent only a later run repeats. */
    private Outcome run(
            Scenario scenario, int traceEvents, FailureRecorder.Audience audience, @Nullable Map<Fault, Long> census) {
        Outcome outcome = runOnce(scenario, traceEvents, audience, census);
        for (int again = 0;
                again < MOST_WARM_UPS
                        && outcome.ranNewCode()
                        && !outcome.isOverLimit()
                        && !Thread.currentThread().isInterrupted();
                again++) {
            Outcome warm = runOnce(scenario, traceEvents, audience, census);
            if (outcome.failed() && !warm.failed()) {
                break;
            }
            outcome = warm;
        }
        return outcome;
    }

    private Outcome runOnce(
            Scenario scenario, int traceEvents, FailureRecorder.Audience audience, @Nullable Map<Fault, Long> census) {
        Simulation simulation = Simulation.builder()
                .schedule(scenario.schedule())
                .profile(DeviceProfile.named(scenario.profileName()))
                .faults(scenario.faults())
                .skipSteps(scenario.skippedSteps())
                .traceEvents(traceEvents)
                .limits(limits)
                .fuzzed(audience, census)
                .build();
        SimulationException failure = null;
        try {
            SimulationScope.watch(
                    () -> runToTheEnd(simulation),
                    () -> simulation
                            .failureRecorder()
                            .warn(
                                    "Verbs.open() was called" + CallSite.here()
                                            + ", outside every body, so its host is not part of the simulation and goes untested; use sim.spawn or sim.addHost"));
        } catch (Throwable thrown) {
            failure = simulation.recordFailure(thrown);
        }
        // Taken before closing, which unwinds the threads of a failed run and would bury the failure in the trace.
        Outcome outcome = new Outcome(scenario, simulation, failure);
        simulation.close();
        return outcome;
    }

    private Simulation runToTheEnd(Simulation simulation) throws Throwable {
        experiment.run(simulation);
        simulation.finish();
        return simulation;
    }
}
