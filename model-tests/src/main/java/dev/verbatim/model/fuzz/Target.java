package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/** A library under the fuzzer. A seed decides its settings, its workload, the device profile, the faults and the timing. */
public enum Target {
    /** The SPI and the simulated device. */
    VERBS(new VerbsSubject()),
    /** The vbuf pool and the registration cache. */
    POOL(new PoolSubject()),
    /** Endpoints and channels. */
    CHANNEL(new ChannelSubject()),
    /** One-sided memory. */
    ONESIDED(new OneSidedSubject());

    @SuppressWarnings("ImmutableEnumChecker") // No subject has state.
    private final Subject<?> subject;

    Target(Subject<?> subject) {
        this.subject = subject;
    }

    /**
     * Returns the target that a scenario was made by.
     *
     * @throws IllegalArgumentException if it comes from some other test
     */
    public static Target of(Scenario scenario) {
        return Arrays.stream(values())
                .filter(target -> target.label().equals(scenario.label()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the token belongs to the test '" + scenario.label()
                        + "' and to no fuzz target; replay it by running that test"));
    }

    /** Returns its name in lower case. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the scenario of a seed. The profiles that place data in their own ways get a second turn. */
    public Scenario scenario(long seed) {
        return Fuzzer.of(label(), _ -> {})
                .faults(faults(subject, seed))
                .profiles("all", "infiniband", "out-of-order")
                .scenario(seed);
    }

    /** Runs a seed, without recording events. */
    public Outcome run(long seed) {
        Scenario scenario = scenario(seed);
        return fuzzer(scenario).run(scenario);
    }

    /** Shrinks a failure, as {@link Fuzzer#shrink} does. */
    public Outcome shrink(Outcome failed) {
        return fuzzer(failed.scenario()).shrink(failed);
    }

    /** Runs a scenario with everything recorded. */
    public Outcome replay(Scenario scenario) {
        return fuzzer(scenario).replay(scenario);
    }

    /** Describes the settings that a seed draws. */
    public String settings(long seed) {
        return settings(subject, seed).toString();
    }

    private Fuzzer fuzzer(Scenario scenario) {
        return Fuzzer.of(label(), sim -> run(subject, sim, DeviceProfile.named(scenario.profileName())));
    }

    private static <S> void run(Subject<S> subject, Simulation sim, DeviceProfile profile) {
        subject.run(sim, profile, settings(subject, sim.seed()));
    }

    private static <S> Faults faults(Subject<S> subject, long seed) {
        return subject.faults(settings(subject, seed));
    }

    private static <S> S settings(Subject<S> subject, long seed) {
        // Split, so that the settings do not follow the simulation's own draws from the same seed.
        return subject.settings(new SplittableRandom(seed).split());
    }
}
