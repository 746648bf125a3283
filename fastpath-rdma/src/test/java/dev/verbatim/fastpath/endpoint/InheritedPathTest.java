package dev.verbatim.fastpath.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a further rail takes from a first one whose class and subnet were the caller's choice, and not in its own settings. */
class InheritedPathTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int LOSSLESS = 106;

    private final Closer opened = new Closer();

    private ProtectionDomain domain(Host host, String name) {
        return opened.add(
                opened.add(host.openDevice(name), Device::close).createProtectionDomain(), ProtectionDomain::close);
    }

    private QueuePair queuePair(ProtectionDomain domain, PathSettings path) {
        CompletionQueue queue = opened.add(domain.device().createCompletionQueue(64), CompletionQueue::close);
        return opened.add(domain.createQueuePair(QueuePairSpec.reliable(queue).path(path)), QueuePair::close);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFurtherRailConnectsWithTheClassAndSubnetOfTheFirst(boolean sameDevice) {
        try (Simulation sim = Simulation.create(1)) {
            DeviceProfile profile = DeviceProfile.roceWithGidGaps().subnets(2);
            Host server = sim.addHost("server", profile, 2);
            ProtectionDomain near = domain(server, "sim0");
            ProtectionDomain further = sameDevice ? near : domain(server, "sim1");
            QueuePair caller = queuePair(
                    domain(sim.addHost("client", profile), "sim0"),
                    PathSettings.defaults().trafficClass(LOSSLESS));
            Listener listener = opened.add(
                    server.listen(new InetSocketAddress(
                            near.device().port().addresses().getLast(), 1)),
                    Listener::close);
            Connection call =
                    opened.add(caller.startConnect(listener.address(), new byte[0], TIMEOUT), Connection::close);
            sim.advance(Duration.ofMillis(1));
            call.poll();
            ConnectionRequest request = listener.await(server.deadlineAfter(TIMEOUT));
            Gid peer = Gid.of(request.remoteAddress().getAddress());
            QueuePair first = queuePair(near, PathSettings.defaults());
            opened.add(request.startAccept(first, new byte[0], TIMEOUT), Connection::close);

            QueuePair rail = queuePair(further, PathSettings.defaults());
            rail.initialize();
            rail.setPath(new RailPaths(PathSettings.defaults(), first, peer).toward(peer, rail));
            rail.connect(new QueuePairAddress(LinkLayer.ETHERNET, 0, peer, 2, 0, Mtu.BYTES_1024, 1));

            assertThat(rail.attributes().path().orElseThrow().route().trafficClass())
                    .isEqualTo(LOSSLESS);
            assertThat(rail.address().gid())
                    .isEqualTo(Gid.of(further.device().port().addresses().getLast()));
            assertThatThrownBy(() -> rail.setPath(PathSettings.defaults())).isInstanceOf(IllegalStateException.class);
            opened.close();
        }
    }
}
