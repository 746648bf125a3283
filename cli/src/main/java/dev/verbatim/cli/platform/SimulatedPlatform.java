package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Report;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.Trace;
import dev.verbatim.sim.profile.DeviceProfile;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A seeded simulation with one host for each program, whose trace goes to the recorder if there is one. */
public record SimulatedPlatform(
        long seed, DeviceProfile profile, @Nullable Consumer<Trace> recorder) implements Platform {
    public static final String NAME = "sim";

    /** As many as {@code verbatim devices} lists. */
    private static final int DEVICES = 2;
    /** Every wait has its own deadline, so the run as a whole needs none. */
    private static final Duration TIME_LIMIT = Duration.ofDays(3650);

    private static final int TRACE_EVENTS = 200_000;

    public SimulatedPlatform(long seed, DeviceProfile profile) {
        this(seed, profile, null);
    }

    @Override
    public <T> Outcome<T> run(int copies, Platform.Program<T> program) {
        Results<T> results = new Results<>(copies, program);
        // Hazard checks are for tests: the conformance suite commits hazards on purpose.
        try (Simulation simulation = Simulation.builder()
                .seed(seed)
                .hazardChecks(false)
                .timeLimit(TIME_LIMIT)
                .eventLimit(Long.MAX_VALUE)
                .traceEvents(recorder == null ? 0 : TRACE_EVENTS)
                .build()) {
            for (int each = 0; each < copies; each++) {
                int index = each;
                simulation.addHost("host" + index, profile, DEVICES);
                simulation.spawn("host" + index, host -> results.run(host, index));
            }
            try {
                simulation.run();
                OptionalLong peak = IntStream.range(0, copies)
                        .mapToLong(index -> simulation.usage("host" + index).peakPinnedBytes())
                        .max();
                return new Outcome<>(results.all(), OptionalLong.of(simulation.digest()), peak);
            } catch (Failure e) {
                simulation.recordFailure(e);
                throw e;
            } finally {
                if (recorder != null) {
                    recorder.accept(simulation.trace());
                }
            }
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
