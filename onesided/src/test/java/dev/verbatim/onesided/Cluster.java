package dev.verbatim.onesided;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A simulation that runs one program on each rank, and checks that they leave nothing open. */
final class Cluster implements AutoCloseable {
    static final int PAGE = 4096;
    static final OneSidedConfig DEFAULTS = OneSidedConfig.defaults();

    final Simulation sim;

    private DeviceProfile profile = DeviceProfile.strict();
    private int ranksPerHost = 1;

    Cluster() {
        this(Simulation.builder());
    }

    Cluster(Simulation.Builder builder) {
        this(builder.traceEvents(0).build());
    }

    Cluster(Simulation sim) {
        this.sim = sim;
    }

    static MemorySegment bytes(int length, int value) {
        return MemorySegment.ofArray(new byte[length]).fill((byte) value);
    }

    static void assertFails(Runnable call, VerbsException.Reason reason, String... words) {
        VerbsException thrown = assertThrows(VerbsException.class, call::run);
        assertThat(thrown).hasMessageContainingAll(words).returns(reason, VerbsException::reason);
    }

    Cluster profile(DeviceProfile chosen) {
        profile = chosen;
        return this;
    }

    Cluster ranksPerHost(int ranks) {
        ranksPerHost = ranks;
        return this;
    }

    HostUsage usage(int host) {
        return sim.usage("node" + host);
    }

    /** Runs ranks that close when the program returns. The arena outlives its rank. */
    void run(int size, OneSidedConfig config, BiConsumer<OneSided, Arena> program) {
        runJobs(size, job -> {
            try (Arena arena = job.host().openArena();
                    OneSided world = OneSided.open(job, config)) {
                program.accept(world, arena);
            }
        });
        sim.checkForLeaks();
    }

    void runJobs(int size, Consumer<Job> program) {
        LocalJob ranks = LocalJob.ofSize(size);
        IntStream.range(0, Math.ceilDiv(size, ranksPerHost)).forEach(host -> sim.addHost("node" + host, profile, 2));
        IntStream.range(0, size)
                .forEach(rank -> sim.spawn("node" + rank / ranksPerHost, host -> {
                    try (Job job = ranks.join(host, rank)) {
                        program.accept(job);
                    }
                    return true;
                }));
        sim.run();
    }

    @Override
    public void close() {
        sim.close();
    }
}
