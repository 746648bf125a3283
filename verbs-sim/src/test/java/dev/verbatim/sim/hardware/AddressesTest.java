package dev.verbatim.sim.hardware;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers are untidy, and a wrong address never works. */
class AddressesTest {
    private static final int SEEDS = 100;

    private interface Story {
        void run(Simulation sim, Side a, Side b) throws Exception;
    }

    private static void tell(long seed, DeviceProfile profile, Story story) throws Exception {
        try (Simulation sim = Simulation.builder().seed(seed).profile(profile).build();
                Side a = new Side(sim.addHost("a"));
                Side b = new Side(sim.addHost("b"))) {
            story.run(sim, a, b);
        }
    }

    private static QueuePair from(Side side, String gid) {
        return side.create(side.spec().path(PathSettings.defaults().gid(GidSelector.parse(gid))));
    }

    private static void isUnanswered(Side a, QueuePair queuePair, Side b, String why) {
        assertThatThrownBy(() -> a.write(queuePair, b)).hasMessageContainingAll("RETRY_EXC_ERR", why);
    }

    @Test
    void numbersUseAllTheirBitsAndComeBackSoon() throws Exception {
        int[] bits = new int[3];
        int[] reuses = {0};
        for (long seed = 1; seed <= SEEDS; seed++) {
            tell(seed, DeviceProfile.infiniBand(), (_, a, _) -> {
                QueuePair first = a.create(a.spec());
                bits[0] |= first.number();
                bits[1] |= a.device.port().lid();
                bits[2] |= a.region.remoteKey();
                first.close();
                reuses[0] += a.create(a.spec()).number() == first.number() ? 1 : 0;
            });
        }

        assertThat(bits).containsExactly(0xFF_FFFF, 0xFFFF, -1);
        assertThat(reuses[0]).isBetween(SEEDS / 2, SEEDS - 1);
    }

    @Test
    void numbersCollideBetweenDevicesButNeverBetweenTheEndsOfAConnection() throws Exception {
        int withinAHost = 0;
        int betweenClients = 0;
        for (long seed = 1; seed <= SEEDS; seed++) {
            try (Simulation sim = Simulation.create(seed)) {
                Host server = sim.addHost("server", DeviceProfile.strict(), 2);
                try (Side first = new Side(server);
                        Side second = new Side(server, "sim1", Ordering.STRICT);
                        Side one = new Side(sim.addHost("one"));
                        Side other = new Side(sim.addHost("other"))) {
                    QueuePair[] early = first.link(one);
                    QueuePair[] late = second.link(other);
                    withinAHost += early[0].number() == late[0].number() ? 1 : 0;
                    betweenClients += early[1].number() == late[1].number() ? 1 : 0;
                    Set<Integer> own = new HashSet<>();
                    for (int pair = 0; pair < 40; pair++) {
                        QueuePair[] ends = first.link(one);
                        assertThat(ends[0].number()).isNotEqualTo(ends[1].number());
                        assertThat(own.add(ends[0].number())).isTrue();
                    }
                }
            }
        }

        assertThat(withinAHost).isPositive();
        assertThat(betweenClients).isPositive();
    }

    @Test
    void roceV1DoesNotTalkToV2() throws Exception {
        tell(1, DeviceProfile.roceWithGidGaps(), (_, a, b) -> {
            a.write(Side.join(from(a, "4"), from(b, "4"))[0], b);
            isUnanswered(a, Side.join(from(a, "4"), from(b, "7"))[0], b, "ROCE_V1");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"strict", "infiniband"})
    void aPacketFromAnotherPortThanThePeersIsDropped(String profile) throws Exception {
        tell(1, DeviceProfile.named(profile), (sim, a, b) -> {
            try (Side stranger = new Side(sim.addHost("c"))) {
                QueuePair target = b.create(b.spec());
                QueuePair intruder = stranger.create(stranger.spec());
                QueuePairAddress peer = a.create(a.spec()).address();
                target.connect(new QueuePairAddress(
                        peer.linkLayer(),
                        peer.lid(),
                        peer.gid(),
                        intruder.number(),
                        intruder.address().firstPsn(),
                        peer.mtu(),
                        peer.readDepth()));
                intruder.connect(target.address());
                stranger.memory.set(JAVA_LONG, 0, 7);

                isUnanswered(stranger, intruder, b, "it drops packets from");
                assertThat(b.memory.get(JAVA_LONG, 0)).isZero();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "1", "4"})
    void onlyTheRoutableGidCrossesARouter(String gid) throws Exception {
        tell(1, DeviceProfile.roceWithGidGaps(), (_, a, b) -> a.write(Side.join(from(a, gid), from(b, gid))[0], b));
        tell(1, DeviceProfile.roceRouted(), (_, a, b) -> {
            a.write(a.link(b)[0], b);
            a.write(Side.join(from(a, gid), from(a, gid))[0], a);
            isUnanswered(a, Side.join(from(a, gid), from(b, gid))[0], b, "behind a router");
        });
    }

    @Test
    void subnetsOfOnePortDoNotReachEachOther() throws Exception {
        tell(1, DeviceProfile.strict().subnets(2), (_, a, b) -> {
            a.write(Side.join(from(a, "2"), from(b, "2"))[0], b);
            isUnanswered(a, Side.join(from(a, "1"), from(b, "2"))[0], b, "another subnet");
        });
    }

    @Test
    void anotherNamespacesGidIsNotChosenAndCannotSend() throws Exception {
        tell(1, DeviceProfile.strict().with(Quirk.FOREIGN_GIDS), (_, a, b) -> {
            a.write(a.link(b)[0], b);
            isUnanswered(a, Side.join(from(a, "1"), from(b, "2"))[0], b, "another network namespace");
        });
    }

    @Test
    void aPortWithoutAnIpAddressIsReachedByItsLidAlone() throws Exception {
        tell(1, DeviceProfile.infiniBand().with(Quirk.NO_IP_ADDRESS, Quirk.NEEDS_GLOBAL_ROUTE), (_, a, b) -> {
            QueuePair queuePair = a.link(b)[0];
            a.write(queuePair, b);

            assertThat(queuePair.attributes().path().orElseThrow().route()).isNotNull();
            assertThat(a.device.port().addresses()).isEmpty();
            assertThatThrownBy(() -> a.host.route(a.host.resolve("b:1"), Side.PATIENCE))
                    .hasMessageContaining("no active RDMA port leads to");
        });
    }

    @ParameterizedTest
    @CsvSource({"strict, GID_CHANGE", "infiniband, LID_CHANGE"})
    void afterAChangeOnlyNewPathsWork(String profile, AsyncEvent.Kind event) throws Exception {
        tell(1, DeviceProfile.named(profile), (sim, a, b) -> {
            QueuePair old = a.link(b)[0];
            a.write(old, b);

            sim.changeAddresses("b", DevicePort.parse("sim0"));

            assertThat(b.events()).containsExactly(event);
            isUnanswered(a, old, b, "which no port has");
            a.write(a.link(b)[0], b);
            assertThat(a.host.resolve("b:1").getAddress())
                    .isEqualTo(b.device.port().addresses().getFirst());
        });
    }

    @Test
    void aFaultChangesThemToo() throws Exception {
        try (Simulation sim = Simulation.builder()
                        .faults(Faults.none().and(Fault.ADDRESS_CHANGE, 1))
                        .build();
                Side a = new Side(sim.addHost("a"));
                Side b = new Side(sim.addHost("b"))) {
            a.link(b)[0].postWrite(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED);

            assertThatThrownBy(() -> a.await(1)).hasMessageContaining("RETRY_EXC_ERR");
            assertThat(b.events()).containsExactly(AsyncEvent.Kind.GID_CHANGE);
        }
    }
}
