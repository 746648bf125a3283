package dev.verbatim.model.onesided;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.sim.Simulation;
import java.lang.foreign.Arena;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs simulated ranks, each on a host of its own. */
final class SimulatedRanks {
    private SimulatedRanks() {}

    /** The ranks close when the program returns. The arena outlives its rank. */
    static void run(Simulation sim, int size, OneSidedConfig config, BiConsumer<OneSided, Arena> program) {
        runJobs(sim, size, job -> {
            try (Arena arena = job.host().openArena();
                    OneSided world = OneSided.open(job, config)) {
                program.accept(world, arena);
            }
        });
    }

    static void runJobs(Simulation sim, int size, Consumer<Job> program) {
        LocalJob ranks = LocalJob.ofSize(size);
        IntStream.range(0, size)
                .forEach(rank -> sim.spawn("node" + rank, host -> {
                    try (Job job = ranks.join(host, rank)) {
                        program.accept(job);
                    }
                    return true;
                }));
        sim.run();
        sim.checkForLeaks();
    }

    /** Returns the place of the line after the caller's, as a report names it. */
    static String nextLine() {
        StackWalker.StackFrame caller = StackWalker.getInstance()
                .walk(frames -> frames.skip(1).findFirst().orElseThrow());
        return "(" + caller.getFileName() + ":" + (caller.getLineNumber() + 1) + ")";
    }
}
