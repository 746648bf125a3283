package dev.verbatim.fastpath.job;

import static dev.verbatim.fastpath.job.SimulatedRanks.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Meshes in which some rank cannot listen, so that no connection manager opens or ends a channel. */
class PairedMeshTest {
    /** Far less than one retransmission takes. */
    private static final Duration AT_ONCE = Duration.ofMillis(5);

    private static final EndpointConfig CONFIG =
            EndpointConfig.defaults().with(Setting.POOL_INITIAL, 64).with(Setting.SHARED_RECEIVES_INITIAL, 16);

    private final Simulation sim = Simulation.builder()
            .profile(DeviceProfile.infiniBand().with(Quirk.NO_IP_ADDRESS))
            .seed(1)
            .build();

    @AfterEach
    void close() {
        sim.close();
    }

    private <T> List<T> run(int size, EndpointConfig config, Function<Mesh, T> program) {
        List<T> results = SimulatedRanks.run(sim, size, job -> {
            try (Mesh mesh = Mesh.connect(job, config, TIMEOUT)) {
                return program.apply(mesh);
            }
        });
        sim.checkForLeaks();
        return results;
    }

    private static Channel other(Mesh mesh) {
        return mesh.channel(1 - mesh.rank());
    }

    private static ChannelException end(Channel channel) {
        return catchThrowableOfType(ChannelException.class, () -> channel.receive(Duration.ofMinutes(5)));
    }

    private static boolean greetAll(Mesh mesh) {
        int[] others = IntStream.range(0, mesh.size())
                .filter(rank -> rank != mesh.rank())
                .toArray();
        byte[] large = new byte[100_000];
        Arrays.fill(large, (byte) mesh.rank());
        Arrays.stream(others).forEach(peer -> mesh.channel(peer).send(peer, large, TIMEOUT));
        for (int peer : others) {
            assertThat(mesh.channel(peer).remoteAddress().getHostString()).isEqualTo("rank " + peer);
            try (RetainedMessage message = mesh.channel(peer).receive(TIMEOUT)) {
                assertThat(message.tag()).isEqualTo(mesh.rank());
                assertThat(message.toByteArray()).hasSize(large.length).containsOnly(peer);
            }
        }
        mesh.barrier(TIMEOUT);
        return true;
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "5, 1", "3, 3"})
    void ranksConnectTalkAndCloseWithoutWaitingForARetry(int size, int rails) {
        assertThat(run(size, CONFIG.with(Setting.RAILS, rails), PairedMeshTest::greetAll))
                .hasSize(size);
        assertThat(sim.nanoTime()).isLessThan(4 * AT_ONCE.toNanos());
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce-gid-gaps"})
    void oneRankWithoutAnAddressTakesAllWithIt(String network) {
        DeviceProfile profile = DeviceProfile.named(network);
        sim.addHost("rank0", profile);
        sim.addHost("rank1", profile.with(Quirk.NO_IP_ADDRESS));
        sim.addHost("rank2", profile);

        assertThat(run(3, CONFIG.with(Setting.RAILS, 2), PairedMeshTest::greetAll))
                .hasSize(3);
    }

    @Test
    void aRankThatClosesLaterFindsAnOrderlyEnd() {
        run(2, CONFIG, mesh -> {
            if (mesh.rank() == 0) {
                other(mesh).send(7, new byte[3]);
            } else {
                mesh.job().host().sleep(AT_ONCE);
                other(mesh).receive(TIMEOUT).close();
                assertThat(end(other(mesh)).kind()).isEqualTo(Kind.CLOSED);
                assertThat(other(mesh).failure()).isEmpty();
            }
            return true;
        });
        assertThat(sim.nanoTime()).isLessThan(2 * AT_ONCE.toNanos());
    }

    @Test
    void aShutdownEndsBothSidesInOrder() {
        assertThat(run(2, CONFIG, mesh -> {
                    other(mesh).shutdown(TIMEOUT);
                    return other(mesh).failure();
                }))
                .containsOnly(Optional.empty());
        assertThat(sim.nanoTime()).isLessThan(AT_ONCE.toNanos());
    }

    @Test
    void anAbortReachesAnIdlePeerAtOnce() {
        run(2, CONFIG.with(Setting.PEER_TIMEOUT, Duration.ZERO), mesh -> {
            if (mesh.rank() == 0) {
                other(mesh).abort();
            } else {
                assertThat(end(other(mesh)))
                        .hasMessageStartingWith("the channel to rank 0 was lost: the peer died or aborted");
            }
            return true;
        });
        assertThat(sim.nanoTime()).isLessThan(AT_ONCE.toNanos());
    }

    @Test
    void anEndIsOrderlyEvenIfTheWordOfItIsLost() {
        run(2, CONFIG.with(Setting.TIMEOUT, Duration.ofMillis(200)), mesh -> {
            if (mesh.rank() == 0) {
                // The close arrives, but its acknowledgement does not, so this side never gets to disconnect.
                mesh.job().host().sleep(AT_ONCE);
                sim.partitionOneWay("rank1", "rank0");
                sim.after(AT_ONCE, () -> sim.partition("rank0", "rank1"));
                assertThat(catchThrowableOfType(ChannelException.class, other(mesh)::close)
                                .kind())
                        .isEqualTo(Kind.TIMED_OUT);
            } else {
                assertThat(end(other(mesh)).kind()).isEqualTo(Kind.CLOSED);
            }
            return true;
        });
    }

    @Test
    void probesFindARankThatWasKilled() {
        LocalJob ranks = LocalJob.ofSize(2);
        sim.spawnDaemon(
                "rank1",
                host -> Mesh.connect(ranks.join(host, 1), CONFIG, TIMEOUT)
                        .endpoint()
                        .progressUntil(() -> false, TIMEOUT));
        sim.after(Duration.ofSeconds(1), () -> sim.kill("rank1"));

        Kind kind = SimulatedRanks.run(sim, ranks, 1, job -> {
                    try (Mesh mesh = Mesh.connect(job, CONFIG, TIMEOUT)) {
                        return end(other(mesh)).kind();
                    }
                })
                .getFirst();

        assertThat(kind).isIn(Kind.UNREACHABLE, Kind.PEER_SILENT);
        assertThat(sim.nanoTime())
                .isLessThan(2 * CONFIG.get(Setting.PEER_TIMEOUT).toNanos());
        sim.checkForLeaks();
    }

    @Test
    void ranksOnDifferentKindsOfNetworkAreToldSoAndNothingLeaks() {
        sim.addHost("rank1", DeviceProfile.strict());
        List<VerbsException> failures = SimulatedRanks.run(
                sim, 2, job -> catchThrowableOfType(VerbsException.class, () -> Mesh.connect(job, CONFIG, TIMEOUT)));

        assertThat(failures.getFirst())
                .hasMessageContainingAll("cannot connect to rank 1", "open a port on the same network");
        sim.checkForLeaks();
    }
}
