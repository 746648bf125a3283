package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Report;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** This machine, with one thread for each program. */
public record RealPlatform(HostOptions options) implements Platform {
    public static final String NAME = "native";

    /** Every wait has its own deadline, so the run as a whole needs none. */
    private static final Duration TIME_LIMIT = Duration.ofDays(3650);

    @Override
    public <T> Outcome<T> run(int copies, Platform.Program<T> program) {
        Results<T> results = new Results<>(copies, program);
        Host host = Verbs.open(options.provider(NAME));
        List<Task<Boolean>> threads = IntStream.range(1, copies)
                .mapToObj(index -> host.spawn("rank" + index, () -> results.run(host, index)))
                .toList();
        results.run(host, 0);
        threads.forEach(thread -> thread.join(TIME_LIMIT));
        try (host) {
            return new Outcome<>(results.all(), OptionalLong.empty(), OptionalLong.empty());
        }
    }

    @Override
    public boolean isSimulated() {
        return false;
    }

    @Override
    public void describe(Report report) {
        report.both("provider", NAME);
    }
}
