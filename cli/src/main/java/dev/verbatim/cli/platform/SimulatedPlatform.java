package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Report;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.time.Duration;
import java.util.OptionalLong;

/** A seeded simulation with one host for each program. */
public record SimulatedPlatform(long seed, DeviceProfile profile) implements Platform {
    public static final String NAME = "sim";

    /** As many as {@code verbatim devices} lists. */
    private static final int DEVICES = 2;
    /** Every wait has its own deadline, so the run as a whole needs none. */
    private static final Duration TIME_LIMIT = Duration.ofDays(3650);

    @Override
    public <T> Outcome<T> run(int copies, Platform.Program<T> program) {
        Results<T> results = new Results<>(copies, program);
        // Hazard checks are for tests: the conformance suite commits hazards on purpose.
        try (Simulation simulation = Simulation.builder()
                .seed(seed)
                .hazardChecks(false)
                .timeLimit(TIME_LIMIT)
                .build()) {
            for (int each = 0; each < copies; each++) {
                int index = each;
                simulation.addHost("host" + index, profile, DEVICES);
                simulation.spawn("host" + index, host -> results.run(host, index));
            }
            simulation.run();
            return new Outcome<>(results.all(), OptionalLong.of(simulation.digest()));
        }
    }

    @Override
    public boolean isSimulated() {
        return true;
    }

    @Override
    public void describe(Report report) {
        report.key("provider", NAME).key("profile", profile.name()).row("provider", NAME + ", profile " + profile);
    }
}
