package dev.verbatim.fastpath.job;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs a program as each of a job's ranks, on simulated hosts. */
final class SimulatedRanks {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    private SimulatedRanks() {}

    static <T> List<T> run(Simulation sim, int size, Function<Job, T> program) {
        return run(sim, LocalJob.ofSize(size), size, program);
    }

    /** Starts only the first ranks of the job. */
    static <T> List<T> run(Simulation sim, LocalJob ranks, int started, Function<Job, T> program) {
        List<Task<T>> tasks = IntStream.range(0, started)
                .mapToObj(rank -> sim.spawn("rank" + rank, host -> {
                    try (Job job = ranks.join(host, rank)) {
                        return program.apply(job);
                    }
                }))
                .toList();
        sim.run();
        return tasks.stream().map(Task::get).toList();
    }
}
