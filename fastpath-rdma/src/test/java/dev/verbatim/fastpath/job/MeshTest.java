package dev.verbatim.fastpath.job;

import static dev.verbatim.fastpath.job.SimulatedRanks.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.VerbsException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MeshTest {
    private static final EndpointConfig CONFIG =
            EndpointConfig.defaults().with(Setting.POOL_INITIAL, 64).with(Setting.SHARED_RECEIVES_INITIAL, 16);

    private final Simulation sim = Simulation.create(1);

    @AfterEach
    void close() {
        sim.close();
    }

    private <T> List<T> run(int size, Function<Mesh, T> program) {
        List<T> results = SimulatedRanks.run(sim, size, job -> {
            try (Mesh mesh = Mesh.connect(job, CONFIG, TIMEOUT)) {
                T result = program.apply(mesh);
                mesh.barrier(TIMEOUT);
                return result;
            }
        });
        assertNothingLeaked(size);
        return results;
    }

    private void assertNothingLeaked(int size) {
        for (int rank = 0; rank < size; rank++) {
            assertThat(sim.usage("rank" + rank).openObjects()).isZero();
            assertThat(sim.usage("rank" + rank).pinnedBytes()).isZero();
        }
    }

    private static int[] others(Mesh mesh) {
        return IntStream.range(0, mesh.size())
                .filter(rank -> rank != mesh.rank())
                .toArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 9})
    void eachChannelLeadsToItsRank(int size) {
        List<Integer> heard = run(size, mesh -> {
            assertThat(mesh.endpoint().channels()).hasSize(size - 1);
            for (int peer : others(mesh)) {
                mesh.channel(peer).send(mesh.rank(), new byte[] {(byte) peer});
            }
            for (int peer : others(mesh)) {
                try (RetainedMessage message = mesh.channel(peer).receive(TIMEOUT)) {
                    assertThat(message.tag()).isEqualTo(peer).isEqualTo(mesh.rankOf(message.channel()));
                    assertThat(message.toByteArray()).containsExactly(mesh.rank());
                }
            }
            return others(mesh).length;
        });
        assertThat(heard).hasSize(size).containsOnly(size - 1);
    }

    @Test
    void aBarrierWithAHandlerServesRanksThatAreStillAtWork() {
        List<Integer> answers = run(3, mesh -> {
            int answer = 0;
            if (mesh.rank() != 0) {
                mesh.job().host().sleep(Duration.ofSeconds(1));
                mesh.channel(0).send(mesh.rank(), new byte[0]);
                try (RetainedMessage reply = mesh.channel(0).receive(TIMEOUT)) {
                    answer = reply.tag();
                }
            }
            mesh.barrier(request -> request.channel().send(request.tag() * 10, new byte[0]), TIMEOUT);
            return answer;
        });
        assertThat(answers).containsExactly(0, 10, 20);
    }

    @Test
    void aBarrierWithoutAHandlerKeepsTransfersMoving() {
        List<Long> lengths = run(2, mesh -> {
            if (mesh.rank() == 0) {
                mesh.channel(1).send(0, new byte[100_000], TIMEOUT);
            }
            mesh.barrier(TIMEOUT);
            if (mesh.rank() == 0) {
                return 0L;
            }
            try (RetainedMessage message = mesh.channel(0).receive(TIMEOUT)) {
                return message.length();
            }
        });
        assertThat(lengths).containsExactly(0L, 100_000L);
    }

    @Test
    void thereIsNoChannelToItselfOrBeyondTheJob() {
        run(2, mesh -> {
            assertThatThrownBy(() -> mesh.channel(mesh.rank())).hasMessageContaining("no channel to itself");
            assertThatThrownBy(() -> mesh.channel(2)).hasMessageContaining("no channel to rank 2");
            assertThatThrownBy(() -> mesh.channel(-1)).isInstanceOf(IllegalArgumentException.class);
            return true;
        });
    }

    @Test
    void aRankThatCannotOpenItsEndpointFailsTheOthersAtOnceAndNothingLeaks() {
        List<VerbsException> failures = SimulatedRanks.run(sim, 3, job -> {
            EndpointConfig config =
                    job.rank() == 1 ? CONFIG.with(Setting.DEVICES, List.of(DevicePort.parse("absent"))) : CONFIG;
            return catchThrowableOfType(VerbsException.class, () -> Mesh.connect(job, config, TIMEOUT));
        });
        assertThat(failures.get(1)).hasMessageContaining("absent");
        assertThat(failures.get(0)).hasMessageContaining("left the job");
        assertThat(sim.nanoTime()).isLessThan(TIMEOUT.toNanos());
        assertNothingLeaked(3);
    }

    @Test
    void aRankThatCannotBeReachedIsNamedAndNothingLeaks() {
        sim.addHost("rank0");
        sim.addHost("rank1");
        sim.partition("rank0", "rank1");
        List<VerbsException> failures = SimulatedRanks.run(
                sim,
                2,
                job -> catchThrowableOfType(
                        VerbsException.class,
                        () -> Mesh.connect(job, CONFIG, job.rank() == 0 ? TIMEOUT : TIMEOUT.multipliedBy(2))));
        assertThat(failures.get(0)).hasMessageContaining("rank 0 of 2 cannot connect to rank 1");
        assertThat(failures.get(1)).hasMessageContaining("rank 0 left the job");
        assertNothingLeaked(2);
    }

    @Test
    void ranksMeetAtTheAddressThatTheGidSelectorNames() {
        DeviceProfile profile = DeviceProfile.strict().subnets(3);
        List<InetAddress> last = Stream.of("rank0", "rank1")
                .map(name -> sim.addHost(name, profile)
                        .devices()
                        .getFirst()
                        .port(1)
                        .addresses()
                        .getLast())
                .toList();

        List<InetAddress> seen = SimulatedRanks.run(sim, 2, job -> {
            try (Mesh mesh = Mesh.connect(
                    job, CONFIG.with("verbatim.path.gid", last.getFirst().getHostAddress() + "/16"), TIMEOUT)) {
                int other = 1 - mesh.rank();
                PortInfo port = mesh.endpoint().group().devices().getFirst().port();
                assertThat(mesh.path(other).gid().select(port).gid()).isEqualTo(Gid.of(last.get(mesh.rank())));
                return mesh.channel(other).remoteAddress().getAddress();
            }
        });

        assertThat(seen).isEqualTo(last.reversed());
    }

    @Test
    void tooLowAChannelLimitIsRefused() {
        try (Job job = LocalJob.ofSize(4).join(sim.addHost("one"), 0)) {
            assertThatThrownBy(() -> Mesh.connect(job, CONFIG.with(Setting.MAX_CHANNELS, 2), TIMEOUT))
                    .hasMessageContaining("channels.max to be at least 3");
        }
    }
}
