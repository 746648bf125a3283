package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.PAGE;
import static dev.verbatim.onesided.Cluster.assertFails;
import static dev.verbatim.onesided.Cluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Ranks whose ports have no IP address, or several. */
class AddressingTest {
    private static final DeviceProfile NO_IPOIB = DeviceProfile.infiniBand().with(Quirk.NO_IP_ADDRESS);
    private static final int BYTES = 8 * PAGE;

    /** Blocks of a page, so that a put takes every rail. */
    private static final OneSidedConfig TWO_DEVICES = DEFAULTS.devices(
                    List.of(DevicePort.parse("sim0"), DevicePort.parse("sim1")))
            .rails(4)
            .regionBytes(PAGE);

    private final Simulation sim = Simulation.create(1);

    @AfterEach
    void close() {
        sim.close();
    }

    private void run(List<List<DeviceProfile>> hosts, Consumer<OneSided> program) {
        LocalJob ranks = LocalJob.ofSize(hosts.size());
        IntStream.range(0, hosts.size()).forEach(rank -> {
            sim.addHost("node" + rank, hosts.get(rank));
            sim.spawn("node" + rank, host -> {
                try (Job job = ranks.join(host, rank);
                        OneSided world = OneSided.open(job, TWO_DEVICES)) {
                    program.accept(world);
                }
                return true;
            });
        });
        sim.run();
        sim.checkForLeaks();
    }

    private static void putToAll(OneSided world) {
        Window window = world.allocate((long) BYTES * world.size(), Pinning.WHOLE);
        for (int target = 0; target < world.size(); target++) {
            window.put(target, (long) BYTES * world.rank(), bytes(BYTES, world.rank() + 1));
        }
        world.barrier();
        for (int origin = 0; origin < world.size(); origin++) {
            assertThat(window.local().asSlice((long) BYTES * origin, BYTES).mismatch(bytes(BYTES, origin + 1)))
                    .isEqualTo(-1);
        }
    }

    private static List<DeviceProfile> subnets(int firstDevice, int secondDevice) {
        DeviceProfile pod = DeviceProfile.roceWithGidGaps().with(Quirk.FOREIGN_GIDS);
        return List.of(
                pod.subnets(firstDevice),
                secondDevice == 0 ? pod.with(Quirk.NO_IP_ADDRESS) : pod.subnets(secondDevice));
    }

    @Test
    void ranksWorkWithoutIpoibAndCloseWithoutWaitingForARetry() {
        run(Collections.nCopies(3, List.of(NO_IPOIB, NO_IPOIB)), AddressingTest::putToAll);

        assertThat(sim.nanoTime()).isLessThan(Duration.ofMillis(50).toNanos());
    }

    @Test
    void aKilledRankIsMissedWithoutAConnectionManager() {
        LocalJob ranks = LocalJob.ofSize(2);
        sim.addHost("node0", NO_IPOIB);
        sim.addHost("node1", NO_IPOIB);
        sim.spawnDaemon(
                "node1",
                host -> OneSided.open(ranks.join(host, 1), DEFAULTS).progressUntil(() -> false, Duration.ofMinutes(1)));
        sim.after(Duration.ofSeconds(1), () -> sim.kill("node1"));
        sim.spawn("node0", host -> {
            try (Job job = ranks.join(host, 0)) {
                OneSided world = OneSided.open(job, DEFAULTS);
                assertFails(world::barrier, VerbsException.Reason.DISCONNECTED, "rank 1 is gone");
                world.abort();
            }
            return true;
        });
        sim.run();
        sim.checkForLeaks();
    }

    @Test
    void railsOnFurtherDevicesFindAGidThatReachesThePeer() {
        run(List.of(subnets(2, 3), subnets(1, 0), subnets(3, 2)), AddressingTest::putToAll);
    }

    @Test
    void railsOnTheFirstDeviceTakeTheGidOfTheMesh() {
        // The first rank has no address, so all use link-local GIDs, where each would pick an IPv4 one by itself.
        DeviceProfile roce = DeviceProfile.strict();
        run(List.of(List.of(roce.with(Quirk.NO_IP_ADDRESS), roce), List.of(roce, roce)), AddressingTest::putToAll);
    }
}
