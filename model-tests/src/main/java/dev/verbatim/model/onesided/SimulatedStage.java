package dev.verbatim.model.onesided;

import static dev.verbatim.sim.profile.Quirk.NO_IP_ADDRESS;
import static dev.verbatim.sim.profile.Quirk.ROUTED;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Simulated hosts that may pin no more than their ranks' limits. Closing checks that no heap has left a file. */
public final class SimulatedStage implements Stage, AutoCloseable {
    /** What the hosts lack. */
    public enum Lack {
        NONE,
        NO_INLINE,
        SHALLOW_QUEUES,
        NO_ATOMICS_ON_THE_FIRST_HOST,
        NO_DIRECTORY_FOR_ODD_RANKS,
        NO_ADDRESSES,
        NO_ADDRESS_ON_THE_FIRST_HOST,
        FEWER_SUBNETS_ON_ODD_HOSTS
    }

    private static final Path MISSING = Path.of("/nonexistent/verbatim");

    private final Simulation sim;
    private final DeviceProfile profile;
    private final int ranksPerHost;
    private final Lack lack;
    private final List<Host> hosts;
    private final @Nullable Path directory;

    public SimulatedStage(Simulation sim, DeviceProfile profile, Shape shape, int ranksPerHost, Lack lack) {
        this.sim = sim;
        this.ranksPerHost = ranksPerHost;
        this.lack = lack;
        this.profile = profile;
        // A rank's limit is on what it registers, and the system's is held to exactly that here.
        DeviceProfile limited = profile.without(Quirk.PINS_QUEUES).pinLimitBytes(ranksPerHost * shape.pinLimitBytes());
        // One device more, since one that fails to open is left out of the list from which a rank picks its own.
        hosts = IntStream.range(0, Math.ceilDiv(shape.ranks(), ranksPerHost))
                .mapToObj(each -> sim.addHost("node" + each, withLack(limited, each), shape.hcas() + 1))
                .toList();
        try {
            directory = ranksPerHost > 1 ? Files.createTempDirectory("verbatim-heaps") : null;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public Host host(int rank) {
        return hosts.get(rank / ranksPerHost);
    }

    @Override
    public boolean hasStruck(Predicate<Fault> kind) {
        return sim.injections().stream().anyMatch(struck -> kind.test(struck.fault()));
    }

    @Override
    public boolean hasAtomics(int rank) {
        return profile.capabilities().contains(Capability.ATOMICS)
                && (lack != Lack.NO_ATOMICS_ON_THE_FIRST_HOST || rank >= ranksPerHost);
    }

    @Override
    public boolean takesInline(int rank) {
        return lack != Lack.NO_INLINE && !profile.has(Quirk.GRANTS_NO_INLINE);
    }

    @Override
    public Path sharedDirectory(int rank) {
        return directory == null || (lack == Lack.NO_DIRECTORY_FOR_ODD_RANKS && rank % 2 == 1) ? MISSING : directory;
    }

    @Override
    public OptionalLong pinnedBytes(int rank) {
        return OptionalLong.of(sim.usage(host(rank).name()).pinnedBytes());
    }

    @Override
    public void kill(int rank, boolean silent) {
        if (silent) {
            sim.crash(host(rank).name());
        } else {
            sim.kill(host(rank).name());
        }
    }

    @Override
    public void waive(Hazard hazard) {
        sim.waive(hazard);
    }

    @Override
    public void close() {
        if (directory == null) {
            return;
        }
        try (Stream<Path> files = Files.list(directory)) {
            List<Path> left = files.toList();
            for (Path file : left) {
                Files.delete(file);
            }
            Files.delete(directory);
            Expect.within("the number of files that heaps have left", left.size(), 0, 0);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private DeviceProfile withLack(DeviceProfile profile, int host) {
        DeviceLimits usual = profile.limits();
        return switch (lack) {
            case NO_INLINE -> profile.maxInlineBytes(0);
            case SHALLOW_QUEUES ->
                profile.limits(new DeviceLimits(
                        usual.queuePairs(),
                        32,
                        usual.scatterEntries(),
                        usual.completionQueues(),
                        128,
                        usual.regions(),
                        usual.regionBytes(),
                        1,
                        1,
                        usual.sharedQueueDepth(),
                        usual.sharedScatterEntries()));
            case NO_ATOMICS_ON_THE_FIRST_HOST -> host == 0 ? profile.capabilities(Set.of()) : profile;
            case NO_ADDRESSES -> withoutAddress(profile);
            case NO_ADDRESS_ON_THE_FIRST_HOST -> host == 0 ? withoutAddress(profile) : profile;
            case FEWER_SUBNETS_ON_ODD_HOSTS -> profile.subnets(host % 2 == 0 ? 3 : 2);
            case NONE, NO_DIRECTORY_FOR_ODD_RANKS -> profile;
        };
    }

    /** No router would pass on the packets of such a port. */
    private static DeviceProfile withoutAddress(DeviceProfile profile) {
        return profile.has(ROUTED) ? profile : profile.with(NO_IP_ADDRESS);
    }
}
