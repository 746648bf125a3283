package dev.verbatim.fastpath;

import static dev.verbatim.fastpath.Rig.SMALL;
import static dev.verbatim.fastpath.Rig.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Further rails on ports with several subnets, of which only some lead to the peer. */
class RailPathsTest {
    private static DeviceProfile subnets(int count) {
        return DeviceProfile.roceWithGidGaps().subnets(count);
    }

    private static Host host(Simulation sim, String name, int firstDevice, int secondDevice) {
        return sim.addHost(
                name,
                secondDevice == 0
                        ? List.of(subnets(firstDevice))
                        : List.of(subnets(firstDevice), subnets(secondDevice)));
    }

    private static EndpointConfig config(Host host) {
        return SMALL.with(Setting.RAILS, 4)
                .with("verbatim.fastpath.devices", host.devices().size() == 1 ? "sim0" : "sim0,sim1");
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "3, 3", "1, 3", "3, 1", "0, 1", "1, 0", "2, 3"})
    void everyRailReachesThePeerWhenTheFirstIsInTheLastSubnet(int clientsSecond, int serversSecond) {
        try (Simulation sim = Simulation.create(1)) {
            Host client = host(sim, "client", 3, clientsSecond);
            Host server = host(sim, "server", 3, serversSecond);
            InetSocketAddress address = new InetSocketAddress(
                    server.devices().getFirst().port(1).addresses().getLast(), 7471);
            byte[] striped = Rig.pattern(1, 200_000);
            Task<byte[]> received = sim.spawn("server", _ -> {
                try (Endpoint endpoint = Endpoint.open(server, config(server))) {
                    endpoint.listen(address);
                    try (RetainedMessage message = endpoint.accept(TIMEOUT).receive(TIMEOUT)) {
                        return message.toByteArray();
                    }
                }
            });
            sim.spawn("client", _ -> {
                client.sleep(Duration.ofMillis(1));
                try (Endpoint endpoint = Endpoint.open(client, config(client));
                        Arena arena = client.openArena()) {
                    Channel channel = endpoint.connect(address, TIMEOUT);
                    assertThat(channel.counters().get(Counter.RAILS)).isEqualTo(4);
                    channel.send(1, arena.allocateFrom(ValueLayout.JAVA_BYTE, striped), TIMEOUT);
                    endpoint.close();
                    return true;
                }
            });
            sim.run();

            assertThat(received.get()).isEqualTo(striped);
        }
    }
}
