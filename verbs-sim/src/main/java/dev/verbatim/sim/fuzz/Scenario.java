package dev.verbatim.sim.fuzz;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * All that decides one run of a {@link Fuzzer}. Its {@linkplain #token() token} replays the run in any JVM, with the
 * same release and the same code under test.
 *
 * @param label names what was run, such as a test method
 * @param schedule the seed and the timing
 * @param profile the name of a built-in device profile
 * @param faults the faults
 * @param skippedSteps the steps of the workload that shrinking has taken out, by number
 */
public record Scenario(String label, Schedule schedule, String profile, Faults faults, Set<Integer> skippedSteps) {
    /** Checks that the profile exists, and copies the steps. */
    public Scenario {
        requireNonNull(label, "label");
        profile = DeviceProfile.named(profile).name();
        skippedSteps = Collections.unmodifiableSet(new TreeSet<>(skippedSteps));
        if (skippedSteps.stream().anyMatch(step -> step < 0 || step >= Simulation.MAX_WORKLOAD_STEPS)) {
            throw new IllegalArgumentException("steps are numbered from 0 to " + (Simulation.MAX_WORKLOAD_STEPS - 1));
        }
    }

    /** Returns the scenario as one word of letters, digits, {@code -} and {@code _}. */
    public String token() {
        return Token.encode(this, Token.RELEASE);
    }

    /**
     * Reads a token. Spaces, line breaks and quotes in it are ignored.
     *
     * @throws IllegalArgumentException if it is damaged, or comes from another release
     */
    public static Scenario fromToken(String token) {
        return Token.decode(token);
    }

    Scenario withFaults(Faults other) {
        return new Scenario(label, schedule, profile, other, skippedSteps);
    }

    Scenario withoutJitter() {
        return new Scenario(label, new Schedule(schedule.seed(), false), profile, faults, skippedSteps);
    }

    Scenario skipping(Collection<Integer> steps) {
        Set<Integer> skipped = new TreeSet<>(skippedSteps);
        skipped.addAll(steps);
        return new Scenario(label, schedule, profile, faults, skipped);
    }
}
