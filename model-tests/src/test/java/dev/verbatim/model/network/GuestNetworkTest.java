package dev.verbatim.model.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Connecting through the kernel's neighbour cache and routing table. Every address is on the guest's own bridge. */
@Tag("rxe")
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class GuestNetworkTest {
    /** A set-up that waits for this to pass fails its test. */
    private static final Duration ENDLESS = Duration.ofHours(1);

    private static final byte[] NO_DATA = {};

    @AutoClose
    private final Guest guest = new Guest();

    @AutoClose
    private final Rig rig = new Rig();

    private record Ends(QueuePair client, QueuePair server, InetAddress source) {}

    @Test
    void aPeerIsReachedWithAnEmptyNeighbourCache() {
        guest.run("ip neighbour flush all");

        assertThat(connect("192.0.2.2", PathSettings.defaults()).source()).hasToString("/192.0.2.1");
    }

    @Test
    void aHostIsFoundThatComesUpAfterTheKernelHasStoppedAsking() {
        guest.change("""
                ip netns add late
                ip link add late0 type veth peer name eth0 netns late
                ip link set late0 master fabric up
                ip -n late link set eth0 up""", "ip link delete late0; ip netns delete late");
        Task<DevicePort> route =
                rig.host.spawn("route", () -> rig.host.route(rig.host.resolve("192.0.2.77:1"), ENDLESS));

        guest.run("""
                until ip neighbour show 192.0.2.77 | grep -q .; do sleep 0.2; done
                sleep 4
                ip -n late address add 192.0.2.77/24 dev eth0""");

        assertThat(route.join(Rig.PATIENCE)).hasToString("rxe0:1");
    }

    @Test
    void anAbsentHostIsUnreachable() {
        InetSocketAddress absent = rig.host.resolve("192.0.2.99:1");
        Duration timeout = Duration.ofSeconds(4);
        QueuePair queuePair = rig.queuePair(Transport.RC);

        assertThat(assertThrows(VerbsException.class, () -> rig.host.route(absent, timeout))
                        .reason())
                .isEqualTo(Reason.UNREACHABLE);
        assertThat(assertThrows(VerbsException.class, () -> queuePair.connect(absent, NO_DATA, timeout))
                        .reason())
                .isEqualTo(Reason.UNREACHABLE);
    }

    @Test
    void ofSeveralSubnetsOnAPortTheSourceIsInThePeers() {
        guest.addAddresses(
                rig.host, 0, "198.51.100.1/25", "198.51.100.129/25", "2001:db8:0:1::1/64", "2001:db8:0:2::1/64");
        guest.addAddresses(rig.host, 1, "198.51.100.130/25");
        PathSettings byInterface = PathSettings.defaults().gid(GidSelector.onInterface("rail0"));

        assertThat(connect("198.51.100.130", PathSettings.defaults()).source()).hasToString("/198.51.100.129");
        assertThat(connect("198.51.100.130", byInterface).source()).hasToString("/198.51.100.129");
        // IPv6 loops back whatever goes to one of the machine's addresses, so the other device is out of its reach.
        assertThat(connect("[2001:db8:0:2::1]", PathSettings.defaults()).source())
                .hasToString("/2001:db8:0:2:0:0:0:1");
    }

    @Test
    void theRoutingTableOutweighsTheLikenessOfAddressesAndASelectorOutweighsBoth() {
        guest.addAddresses(rig.host, 0, "198.51.100.1/25", "198.51.100.129/25");
        guest.addAddresses(rig.host, 1, "198.51.100.2/25", "198.51.100.130/25");
        guest.change(
                "ip route add 198.51.100.130 dev rail0 src 198.51.100.1", "ip route delete 198.51.100.130 dev rail0");
        PathSettings bySubnet = PathSettings.defaults().gid(GidSelector.parse("198.51.100.128/25"));

        assertThat(connect("198.51.100.130", PathSettings.defaults()).source()).hasToString("/198.51.100.1");
        assertThat(connect("198.51.100.130", bySubnet).source()).hasToString("/198.51.100.129");
    }

    @Test
    void bothEndsTakeTheAdministratorsTrafficClassAndTheKernelsTimeoutUnlessOthersAreSet() {
        String settings = "/sys/kernel/config/rdma_cm/rxe0";
        guest.change(
                "mount -t configfs none /sys/kernel/config; mkdir " + settings,
                "rmdir " + settings + "; umount /sys/kernel/config");
        guest.change(
                "echo 106 >" + settings + "/ports/1/default_roce_tos",
                "echo 0 >" + settings + "/ports/1/default_roce_tos");

        Ends found = connect("192.0.2.2", PathSettings.defaults());
        Ends set = connect("192.0.2.2", PathSettings.defaults().trafficClass(32).ackTimeoutCode(15));

        assertThat(List.of(found.client(), found.server(), set.client(), set.server()))
                .map(end -> end.attributes().path().orElseThrow().route().trafficClass())
                .containsExactly(106, 106, 32, 32);
        // The kernel takes a packet to live for 268 ms on RoCE, which makes code 17 the shortest round trip.
        assertThat(List.of(found.client(), found.server())).allMatch(end -> ackTimeoutCode(end) >= 17);
        assertThat(ackTimeoutCode(set.client())).isEqualTo(15);
    }

    private static int ackTimeoutCode(QueuePair queuePair) {
        return queuePair.attributes().get(QueuePairAttribute.ACK_TIMEOUT_CODE).orElseThrow();
    }

    /** Connects rxe0 to a listener on the device that has the address, and sends one message. */
    private Ends connect(String peer, PathSettings path) {
        Device far = rig.own(rig.host.openDevice(rig.host.route(rig.host.resolve(peer + ":1"), ENDLESS)));
        ProtectionDomain farDomain = rig.own(far.createProtectionDomain());
        CompletionQueue farCompletions = rig.own(far.createCompletionQueue(256));
        MemoryRegion landing = rig.own(farDomain.allocate(64, Access.LOCAL_WRITE));
        QueuePair server = rig.own(farDomain.createQueuePair(QueuePairSpec.reliable(farCompletions)));
        Listener listener = rig.own(rig.host.listen(rig.host.resolve(peer + ":0")));
        MemoryRegion message = rig.region();
        QueuePair client = rig.queuePair(QueuePairSpec.reliable(rig.completions).path(path));

        Connection dialled = rig.own(client.startConnect(listener.address(), NO_DATA, ENDLESS));
        long deadline = rig.deadline();
        ConnectionRequest request;
        while ((request = listener.poll()) == null) {
            assertThat(dialled.poll()).as(() -> dialled.failure().toString()).isEqualTo(Connection.State.CONNECTING);
            rig.host.idle(deadline);
        }
        server.initialize();
        server.postReceive(1, landing, 0, 64);
        Connection accepted = rig.own(request.startAccept(server, NO_DATA, Rig.PATIENCE));
        dialled.awaitEstablished();
        accepted.awaitEstablished();
        client.postSend(2, message, 0, 64, SendFlags.SIGNALED);
        rig.success(2);
        return new Ends(client, server, accepted.remoteAddress().getAddress());
    }
}
