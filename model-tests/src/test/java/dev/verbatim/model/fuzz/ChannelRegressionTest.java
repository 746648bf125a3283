package dev.verbatim.model.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bugs that episodes have found, each cut down by hand so that it does not depend on a seed's workload. */
@SuppressWarnings("CheckReturnValue") // What follows shows whether it was sent.
class ChannelRegressionTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final EndpointConfig SMALL = EndpointConfig.defaults()
            .with(Setting.POOL_MAX, 16)
            .with(Setting.BUFFER_BYTES, 256)
            .with(Setting.PEER_TIMEOUT, Duration.ZERO);

    @Test
    void anIdleChannelFailsWithItsDevice() {
        try (Simulation sim = Simulation.create(1);
                Endpoint client = Endpoint.open(sim.addHost("client"), SMALL);
                Endpoint server = Endpoint.open(sim.addHost("server"), SMALL)) {
            Channel channel = connect(sim, client, server);

            sim.failDevice("client", "sim0");

            assertThatExceptionOfType(ChannelException.class)
                    .isThrownBy(() -> channel.receive(TIMEOUT))
                    .matches(failure -> failure.kind() == ChannelException.Kind.LOCAL_FAILURE)
                    .withMessageContaining("sim0:1 has failed");
        }
    }

    @Test
    void aChannelOutlivesADeviceThatItDoesNotUse() {
        EndpointConfig both = SMALL.with(Setting.DEVICES, List.of(DevicePort.parse("sim0"), DevicePort.parse("sim1")));
        try (Simulation sim = Simulation.create(1);
                Endpoint client = Endpoint.open(sim.addHost("client", DeviceProfile.strict(), 2), both);
                Endpoint server = Endpoint.open(sim.addHost("server"), SMALL)) {
            Channel channel = connect(sim, client, server);

            sim.failDevice("client", "sim1");

            assertThat(client.progressUntil(() -> !channel.isOpen(), TIMEOUT)).isFalse();
        }
    }

    @Test
    void anInterruptedCloseSaysWhetherItsMessageWasAcknowledged() {
        assertThat(closeInterrupted(false)).isNull();
        assertThat(closeInterrupted(true)).hasMessageContaining("may not have arrived");
    }

    private static Throwable closeInterrupted(boolean cutOff) {
        try (Simulation sim = Simulation.create(1);
                Endpoint client = Endpoint.open(sim.addHost("client"), SMALL);
                Endpoint server = Endpoint.open(sim.addHost("server"), SMALL)) {
            Channel channel = connect(sim, client, server);
            if (cutOff) {
                sim.partition("client", "server");
            }
            channel.trySend(0, new byte[8], 0);
            sim.advance(Duration.ofMillis(1));
            return client.host()
                    .spawn("closer", () -> {
                        Thread.currentThread().interrupt();
                        Throwable thrown = catchThrowable(channel::close);
                        assertThat(Thread.interrupted()).isTrue();
                        return thrown;
                    })
                    .join(TIMEOUT);
        }
    }

    private static Channel connect(Simulation sim, Endpoint client, Endpoint server) {
        Channel channel = client.startConnect(server.listen(server.host().resolve("server:7471")), TIMEOUT);
        while (!channel.isOpen() || server.counters().get(Counter.CHANNELS_OPENED) == 0) {
            client.progress();
            server.progress();
            sim.advance(Duration.ofNanos(10_000));
        }
        return channel;
    }
}
