package dev.verbatim.sim;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that decides one run of a {@link Fuzzer}. Its {@linkplain #token() token} replays the run in any JVM, with the
 * same release and the same code under test.
 *
 * <p>Get one from {@link Fuzzer#scenario}, {@link Outcome#scenario()} or {@link #fromToken}. It is immutable.
 */
public final class Scenario {
    private final String label;
    private final Schedule schedule;
    private final String profile;
    private final Faults faults;
    private final Set<Integer> skippedSteps;

    Scenario(String label, Schedule schedule, String profile, Faults faults, Set<Integer> skippedSteps) {
        this.label = label;
        this.schedule = schedule;
        this.profile = DeviceProfile.named(profile).name();
        this.faults = faults;
        this.skippedSteps = Collections.unmodifiableSet(new TreeSet<>(skippedSteps));
    }

    /** Returns the label of the fuzzer that made it, such as the name of a test method. */
    public String label() {
        return label;
    }

    /** Returns the seed. */
    public long seed() {
        return schedule.seed();
    }

    /** Returns the name of its {@linkplain DeviceProfile#named device profile}. */
    public String profileName() {
        return profile;
    }

    /** Returns the scenario as one word of letters, digits, {@code -} and {@code _}. */
    public String token() {
        return Token.encode(this, Token.RELEASE);
    }

    /**
     * Reads a token. Spaces, line breaks and quotes in it are ignored. One from another release gives the same seed,
     * profile, faults and steps, and a warning is logged that the run may take another course.
     *
     * @throws IllegalArgumentException if it is damaged, or has a fault or a profile that only a later release knows
     */
    public static Scenario fromToken(String token) {
        return Token.decode(token);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Scenario scenario && parts().equals(scenario.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    @Override
    public String toString() {
        return "Scenario" + parts();
    }

    private List<Object> parts() {
        return List.of(label, schedule, profile, faults, skippedSteps);
    }

    Schedule schedule() {
        return schedule;
    }

    Faults faults() {
        return faults;
    }

    /** Returns the steps of the workload that shrinking has taken out, by number. */
    Set<Integer> skippedSteps() {
        return skippedSteps;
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
