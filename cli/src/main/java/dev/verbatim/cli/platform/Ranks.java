package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Runs the ranks of a job that belong to this process.
 *
 * @param patience how long a rank waits for the others to start
 */
public record Ranks(Platform platform, Duration patience) {
    /** Runs all ranks of a new job here, and returns their results by rank. */
    public <T> Platform.Outcome<T> runAll(int size, Function<Job, T> program) {
        LocalJob ranks = LocalJob.ofSize(size);
        return platform.run(size, (host, rank) -> {
            try (Job job = ranks.join(host, rank)) {
                return program.apply(job);
            }
        });
    }

    /** Runs the one rank that a launcher started this process for. */
    public <T> Platform.Outcome<T> runLaunched(OptionalInt wantedSize, Function<Job, T> program) {
        return platform.run(1, (host, _) -> {
            try (Job job = Job.fromLauncher(host, patience)) {
                if (wantedSize.orElse(job.size()) != job.size()) {
                    throw new Failure("the launcher started " + job.size() + " ranks, but the command is for "
                            + wantedSize.getAsInt() + "; start it with -n " + wantedSize.getAsInt());
                }
                return program.apply(job);
            }
        });
    }
}
