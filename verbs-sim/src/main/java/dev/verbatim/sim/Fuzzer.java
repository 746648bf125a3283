package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Runs one experiment in a fresh simulation for each seed. The seed picks the device profile, the faults, the timing
 * and the {@linkplain Simulation#workload workload}. Immutable, and usable from many threads if the experiment is.
 *
 * <p>After the experiment returns, the fuzzer runs any bodies that are left and checks for leaks.
 *
 * {@snippet :
 * Fuzzer fuzzer = Fuzzer.of("echo", sim -> echoTest(sim));
 * fuzzer.search(1, 1000).ifPresent(found -> IO.println(found.report() + found.scenario().token()));
 * }
 */
public final class Fuzzer {
    private static final int TRACE_EVENTS = 200_000;

    /** What is run. It must keep no state from one run to the next. */
    @FunctionalInterface
    public interface Experiment {
        /** Sets the simulation up, drives it and asserts. Whatever it throws is a failure. */
        void run(Simulation simulation) throws Throwable;
    }

    private final String label;
    private final Experiment experiment;
    private final Faults faults;
    private final List<String> profiles;

    private Fuzzer(String label, Experiment experiment, Faults faults, List<String> profiles) {
        this.label = requireNonNull(label, "label");
        this.experiment = requireNonNull(experiment, "experiment");
        this.faults = requireNonNull(faults, "faults");
        this.profiles = profiles;
    }

    /** Creates a fuzzer with {@link Faults#hostile()} and all built-in profiles. Its tokens carry the label. */
    public static Fuzzer of(String label, Experiment experiment) {
        return new Fuzzer(
                label,
                experiment,
                Faults.hostile(),
                DeviceProfile.builtIn().stream().map(DeviceProfile::name).toList());
    }

    /** Sets the faults. */
    public Fuzzer faults(Faults chosen) {
        return new Fuzzer(label, experiment, chosen, profiles);
    }

    /**
     * Sets the built-in profiles that the seeds take in turn. For one of your own, pass it to {@code addHost}.
     *
     * @throws IllegalArgumentException if there is none, or one is unknown
     */
    public Fuzzer profiles(String... names) {
        if (names.length == 0) {
            throw new IllegalArgumentException("name at least one profile");
        }
        return new Fuzzer(
                label,
                experiment,
                faults,
                Arrays.stream(names)
                        .map(name -> DeviceProfile.named(name).name())
                        .toList());
    }

    /** Returns the scenario of a seed. */
    public Scenario scenario(long seed) {
        return new Scenario(
                label, new Schedule(seed, true), profiles.get(Math.floorMod(seed, profiles.size())), faults, Set.of());
    }

    /** Runs a scenario quickly, without recording events or the lines that posted requests. */
    public Outcome run(Scenario scenario) {
        return run(scenario, 0);
    }

    /** Runs a scenario with everything recorded, up to its last 200,000 events. It takes the same course as {@link #run}. */
    public Outcome replay(Scenario scenario) {
        return run(scenario, TRACE_EVENTS);
    }

    /**
     * Shrinks a failure's workload, faults and schedule, for at most 1,500 runs or 30 seconds, and replays the result.
     *
     * @throws IllegalArgumentException if the outcome is not a failure
     * @throws IllegalStateException if the failure does not repeat, because the experiment is not deterministic
     */
    public Outcome shrink(Outcome failed) {
        Throwable failure =
                failed.failure().orElseThrow(() -> new IllegalArgumentException("only a failure can be shrunk"));
        Outcome again = run(failed.scenario());
        if (again.digest() != failed.digest() || !again.signature().equals(failed.signature())) {
            throw new IllegalStateException(
                    "seed " + failed.scenario().seed()
                            + " failed, but took another course when run again. Look for"
                            + " state kept between runs, the JDK's clock or randomness, or iteration in hash order",
                    failure);
        }
        return replay(new Shrinker(this::run, failed).shrink());
    }

    /** Runs {@code seeds} seeds in order, and returns the first failure, shrunk. */
    public Optional<Outcome> search(long firstSeed, long seeds) {
        for (long i = 0; i < seeds; i++) {
            Outcome outcome = run(scenario(firstSeed + i));
            if (outcome.failed()) {
                return Optional.of(shrink(outcome));
            }
        }
        return Optional.empty();
    }

    private Outcome run(Scenario scenario, int traceEvents) {
        Simulation simulation = Simulation.builder()
                .schedule(scenario.schedule())
                .profile(DeviceProfile.named(scenario.profileName()))
                .faults(scenario.faults())
                .skipSteps(scenario.skippedSteps())
                .traceEvents(traceEvents)
                .build();
        SimulationException failure = null;
        try {
            experiment.run(simulation);
            simulation.run();
            simulation.checkForLeaks();
        } catch (Throwable thrown) {
            failure = simulation.recordFailure(thrown);
        }
        // Taken before closing, which unwinds the threads of a failed run and would bury the failure in the trace.
        Outcome outcome = new Outcome(scenario, simulation, failure);
        simulation.close();
        return outcome;
    }
}
