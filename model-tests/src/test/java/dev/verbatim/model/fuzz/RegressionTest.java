package dev.verbatim.model.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.onesided.OneSidedHarness;
import dev.verbatim.model.onesided.Shape;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bugs that the fuzzer has found, each cut down by hand so that it does not depend on a seed's workload. */
class RegressionTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAbortLosesNoReceiveOfTheSharedQueue(boolean duringLargeSend) {
        Fuzzer fuzzer = Fuzzer.of("abort", sim -> abortWhileMessagesArrive(sim, duringLargeSend))
                .faults(Faults.randomly(Fault.LATE_COMPLETION));

        assertThat(fuzzer.search(1, 20).map(failure -> failure.report())).isEmpty();
    }

    @Test
    void aSendThatClosesItsChannelAtItsDeadlineThrows() {
        Fuzzer fuzzer = Fuzzer.of("deadline", RegressionTest::sendWithEverLongerTimeouts)
                .faults(Faults.randomly(Fault.LATE_COMPLETION));

        assertThat(fuzzer.search(1, 10).map(failure -> failure.report())).isEmpty();
    }

    @Test
    void aRankLostDuringOpenIsReportedAsLost() {
        Shape shape = new Shape(4, 1, 1, Shape.Kind.PINNED, 4096, 2, 1, 4096, false, 4);
        for (int packet = 1; packet <= 40; packet++) {
            Faults faults = Faults.none().and(Fault.QUEUE_PAIR_ERROR, packet);
            try (Simulation sim =
                            Simulation.builder().faults(faults).traceEvents(0).build();
                    OneSidedHarness harness = new OneSidedHarness(shape, rank -> sim.addHost("node" + rank), TIMEOUT)) {
                assertThatThrownBy(harness::finish)
                        .as(faults.toString())
                        .cause()
                        .isInstanceOf(VerbsException.class);
            }
        }
    }

    @Test
    void aPeerThatDiesWhileRailsAreJoinedIsNotBlamed() {
        Faults firstFourAreLate = Faults.exactly(LongStream.rangeClosed(1, 4)
                .mapToObj(completion -> new Injection(Fault.LATE_COMPLETION, completion))
                .toList());
        Fuzzer fuzzer = Fuzzer.of("rails", RegressionTest::abortDuringSetUp).faults(firstFourAreLate);

        assertThat(fuzzer.search(1, 150).map(failure -> failure.report())).isEmpty();
    }

    private static void abortDuringSetUp(Simulation sim) {
        EndpointConfig twoRails = EndpointConfig.defaults()
                .with(Setting.POOL_MAX, 16)
                .with(Setting.BUFFER_BYTES, 256)
                .with(Setting.RAILS, 2);
        Endpoint server = Endpoint.open(sim.addHost("server"), twoRails);
        Endpoint client = Endpoint.open(sim.addHost("client"), twoRails);
        Channel channel = client.startConnect(server.listen(server.host().resolve("server:7471")), TIMEOUT);
        for (int pass = 0; pass < 15 + sim.seed() % 12; pass++) {
            client.progress();
            server.progress();
            sim.advance(Duration.ofNanos(3000));
        }
        server.abort();

        client.progressUntil(() -> channel.state() == Channel.State.CLOSED, TIMEOUT.multipliedBy(2));

        assertThat(channel.failure().orElseThrow().kind()).isNotEqualTo(ChannelException.Kind.PROTOCOL_VIOLATION);
        client.abort();
    }

    private static void sendWithEverLongerTimeouts(Simulation sim) {
        EndpointConfig small =
                EndpointConfig.defaults().with(Setting.POOL_MAX, 8).with(Setting.BUFFER_BYTES, 256);
        sim.spawnDaemon("server", host -> {
            try (Endpoint server = Endpoint.open(host, small)) {
                server.listen(host.resolve("server:7471"));
                while (true) {
                    server.poll(_ -> {}, TIMEOUT);
                }
            }
        });
        sim.spawn("client", host -> {
            host.sleep(Duration.ofMillis(1));
            try (Arena arena = host.openArena();
                    Endpoint client = Endpoint.open(host, small)) {
                MemorySegment source = arena.allocate(1000);
                for (int micros = 1; micros < 40; micros++) {
                    Channel channel = client.connect(host.resolve("server:7471"), TIMEOUT);
                    Duration timeout = Duration.ofNanos(1000L * micros);
                    if (catchThrowable(() -> channel.send(0, source, timeout)) == null) {
                        assertThat(channel.state())
                                .as("after a send that returned")
                                .isEqualTo(Channel.State.OPEN);
                    }
                    channel.abort();
                }
            }
            return true;
        });
    }

    /** With the pool at its cap, the server's one receive cannot be replaced once it is lost. */
    private static void abortWhileMessagesArrive(Simulation sim, boolean duringLargeSend) {
        EndpointConfig tiny =
                EndpointConfig.defaults().with(Setting.POOL_MAX, 3).with(Setting.RING_SLOTS, 0);
        Endpoint server = Endpoint.open(sim.addHost("server"), tiny);
        Endpoint client = Endpoint.open(sim.addHost("client"), tiny);
        InetSocketAddress address = server.listen(server.host().resolve("server:7471"));
        sim.spawn("server", host -> {
            for (int round = 0; round < 16; round++) {
                Channel channel = server.accept(TIMEOUT);
                channel.receive(TIMEOUT).close();
                channel.send(0, new byte[8], TIMEOUT);
                // The answer is then either half there, or all there with a completion that may be late.
                host.sleep(
                        Duration.ofNanos(round % 2 == 0 ? 20_000 : host.random().nextLong(1000, 4000)));
                if (duringLargeSend) {
                    assertThat(channel.trySend(0, new byte[50_000], 1)).isEqualTo(SendResult.PENDING);
                }
                channel.abort();
            }
            server.abort();
            return true;
        });
        sim.spawn("client", _ -> {
            for (int round = 0; round < 16; round++) {
                Channel channel = client.connect(address, TIMEOUT);
                channel.send(0, new byte[8], TIMEOUT);
                assertThatThrownBy(() -> answerUntilLost(channel)).isInstanceOf(ChannelException.class);
                channel.abort();
            }
            client.abort();
            return true;
        });
    }

    private static void answerUntilLost(Channel channel) {
        while (true) {
            channel.receive(TIMEOUT).close();
            channel.send(1, new byte[12_000], TIMEOUT);
        }
    }
}
