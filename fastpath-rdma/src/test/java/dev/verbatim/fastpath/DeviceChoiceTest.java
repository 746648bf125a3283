package dev.verbatim.fastpath;

import static dev.verbatim.fastpath.Rig.SMALL;
import static dev.verbatim.fastpath.Rig.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A host with a device on each of two networks, and no device named. */
class DeviceChoiceTest {
    private static final DeviceProfile ROCE = DeviceProfile.strict();
    private static final DeviceProfile INFINIBAND = DeviceProfile.infiniBand();

    /** Room for one pool of {@link Rig#SMALL}, and not for two. */
    private static final long PIN_LIMIT = 1 << 20;

    private final Simulation sim = Simulation.create(1);
    private final Host both = sim.addHost("both", List.of(INFINIBAND.pinLimitBytes(PIN_LIMIT), ROCE));

    @AfterEach
    void close() {
        try (sim) {
            sim.checkForLeaks();
        }
    }

    private static String deviceOf(Endpoint endpoint) {
        return endpoint.group().devices().getFirst().devicePort().device();
    }

    private InetSocketAddress ownAddress(String device) {
        try (Device opened = both.openDevice(device)) {
            return new InetSocketAddress(opened.port().addresses().getFirst(), 7471);
        }
    }

    private static String echoOnce(Host host, InetSocketAddress address) {
        try (Endpoint endpoint = Endpoint.open(host, SMALL)) {
            endpoint.listen(address);
            Channel channel = endpoint.accept(TIMEOUT);
            try (RetainedMessage message = channel.receive(TIMEOUT)) {
                channel.send(message.tag(), message.segment());
            }
            return deviceOf(endpoint);
        }
    }

    private static String ask(Host host, InetSocketAddress address) {
        host.sleep(Duration.ofMillis(1));
        try (Endpoint endpoint = Endpoint.open(host, SMALL)) {
            Counters counters = endpoint.counters();
            Channel channel = endpoint.connect(address, TIMEOUT);
            channel.send(1, Rig.pattern(1, 50_000));
            try (RetainedMessage reply = channel.receive(TIMEOUT)) {
                assertThat(reply.toByteArray()).isEqualTo(Rig.pattern(1, 50_000));
            }
            assertThat(counters.get(Counter.CHANNELS_OPENED)).isOne();
            return deviceOf(endpoint);
        }
    }

    @ParameterizedTest
    @CsvSource({"strict, sim1", "infiniband, sim0"})
    void connectingFollowsTheRoute(String network, String device) {
        InetSocketAddress address =
                sim.addHost("peer", DeviceProfile.named(network)).resolve("peer:7471");
        sim.spawn("peer", host -> echoOnce(host, address));
        Task<String> used = sim.spawn("both", host -> ask(host, address));
        sim.run();

        assertThat(used.get()).isEqualTo(device);
    }

    @ParameterizedTest
    @CsvSource({"strict, sim1, false", "infiniband, sim0, false", "strict, sim1, true", "infiniband, sim0, true"})
    void listeningFollowsTheAddressOrTheFirstRequest(String network, String device, boolean wildcard) {
        sim.addHost("peer", DeviceProfile.named(network));
        InetSocketAddress address = ownAddress(device);
        Task<String> used = sim.spawn("both", host -> echoOnce(host, wildcard ? host.resolve("*:7471") : address));
        sim.spawn("peer", host -> ask(host, address));
        sim.run();

        assertThat(used.get()).isEqualTo(device);
    }

    @ParameterizedTest
    @ValueSource(strings = {"named", "exposed", "pinned", "shared", "listening"})
    void anEndpointStaysOnADeviceThatSomethingDependsOn(String why) {
        EndpointConfig config = SMALL.with(Setting.POOL_INITIAL, 40);
        try (Arena arena = both.openArena();
                EndpointGroup group = EndpointGroup.open(
                        both, why.equals("named") ? config.with("verbatim.fastpath.devices", "sim0") : config);
                Endpoint endpoint = group.newEndpoint()) {
            switch (why) {
                case "exposed" -> group.expose(arena.allocate(64), Access.REMOTE_READ);
                case "pinned" -> group.pin(arena.allocate(64));
                case "shared" -> group.newEndpoint().close();
                case "listening" ->
                    endpoint.listen(new InetSocketAddress(ownAddress("sim0").getAddress(), 0));
                default -> {}
            }
            endpoint.listen(ownAddress("sim1"));

            assertThat(deviceOf(endpoint)).isEqualTo("sim0");
        }
    }

    @Test
    void anEndpointThatCannotMoveWorksWhereItWas() {
        DeviceLimits usual = ROCE.limits();
        DeviceProfile noRegions = ROCE.limits(new DeviceLimits(
                usual.queuePairs(),
                usual.queueDepth(),
                usual.scatterEntries(),
                usual.completionQueues(),
                usual.completionDepth(),
                0,
                usual.regionBytes(),
                1,
                1,
                usual.sharedQueueDepth(),
                usual.sharedScatterEntries()));
        Host host = sim.addHost("crippled", List.of(INFINIBAND, noRegions));
        InetSocketAddress address = sim.addHost("peer", INFINIBAND).resolve("peer:7471");
        sim.spawn("peer", peer -> echoOnce(peer, address));
        sim.spawn("crippled", _ -> {
            try (Endpoint endpoint = Endpoint.open(host, SMALL)) {
                InetAddress onRoce =
                        host.devices().getLast().port(1).addresses().getFirst();
                assertThatThrownBy(() -> endpoint.listen(new InetSocketAddress(onRoce, 7471)))
                        .hasMessageContaining("no more than 0 regions");
                Channel channel = endpoint.connect(address, TIMEOUT);
                channel.send(1, new byte[1]);
                channel.receive(TIMEOUT).close();
                return true;
            }
        });
        sim.run();
    }

    @Test
    void aMeshStartsOnTheFabricThoughTheFrontEndComesFirst() {
        List<Host> hosts = List.of(sim.addHost("peer", INFINIBAND), sim.addHost("cloud", List.of(ROCE, INFINIBAND)));
        LocalJob ranks = LocalJob.ofSize(2);
        List<Task<String>> used = IntStream.range(0, 2)
                .mapToObj(rank -> sim.spawn(hosts.get(rank).name(), host -> {
                    try (Job job = ranks.join(host, rank);
                            Mesh mesh = Mesh.connect(job, SMALL, TIMEOUT)) {
                        return deviceOf(mesh.endpoint());
                    }
                }))
                .toList();
        sim.run();

        assertThat(used).map(Task::get).containsExactly("sim0", "sim1");
    }
}
