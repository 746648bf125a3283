package dev.verbatim.sim.reported;

import static dev.verbatim.sim.reported.Verdicts.onlyTheMistakeIsCaught;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes in connecting and registering, as the users of other RDMA libraries have reported them. */
class SetUpMistakesTest {
    @Test
    void sendingTheLkeyAsTheRkey() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            int key = mistaken ? server.region.localKey() : server.region.remoteKey();
            client.qp.postWrite(1, client.region, 0, 8, new RemoteRegion(server.region.address(), 8, key), 0, SIGNALED);
            client.await();
        }));
        assertThat(caught.summary()).contains("REM_ACCESS_ERR", "is an lkey");
    }

    @Test
    void lettingEachSidePickItsOwnMtu() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> {
            try (Peer client = new Peer(
                            sim.addHost("client", DeviceProfile.strict().mtu(Mtu.BYTES_4096)));
                    Peer server = new Peer(sim.addHost("server", DeviceProfile.strict()))) {
                QueuePairAddress to = server.qp.address();
                Mtu assumed = mistaken ? client.device.port().activeMtu() : to.mtu();
                client.qp.connect(new QueuePairAddress(
                        to.linkLayer(), to.lid(), to.gid(), to.number(), to.firstPsn(), assumed, 1));
                server.qp.connect(client.qp.address());
                client.qp.postWrite(1, client.region, 0, 3000, server.region.remote(), 0, SIGNALED);
                client.await();
            }
        });
        assertThat(caught.summary()).contains("REM_INV_REQ_ERR", "sender's MTU is 4096 but the receiver's is 1024");
    }

    @ParameterizedTest
    @CsvSource({"ETHERNET, 'LID 0, which no port has'", "INFINIBAND, which no port has"})
    void assumingOneLinkLayer(LinkLayer assumed, String explanation) {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> {
            try (Peer client = new Peer(sim.addHost("client"));
                    Peer server = new Peer(sim.addHost("server"))) {
                QueuePairAddress to = server.qp.address();
                // What is exchanged if only a GID, or only a LID, is thought to matter.
                int lid = mistaken && assumed == LinkLayer.ETHERNET ? 0 : to.lid();
                Gid gid = mistaken && assumed == LinkLayer.INFINIBAND
                        ? new Gid(to.gid().high(), to.gid().low() & ~0xFFFFL)
                        : to.gid();
                client.qp.connect(
                        new QueuePairAddress(to.linkLayer(), lid, gid, to.number(), to.firstPsn(), to.mtu(), 1));
                server.qp.connect(client.qp.address());
                client.write(1, server, SIGNALED);
                client.await();
            }
        });
        assertThat(caught.summary()).contains("RETRY_EXC_ERR", explanation);
        assertThat(DeviceProfile.named(caught.scenario().profileName()).linkLayer())
                .isNotEqualTo(assumed);
    }

    @Test
    void waitingForAConnectionWhoseRouteHasFailed() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> sim.spawn("client", host -> {
            try (Peer client = new Peer(host);
                    Connection connection =
                            client.qp.startConnect(host.resolve("203.0.113.1:1"), new byte[0], Peer.PATIENCE)) {
                while (mistaken && connection.poll() != Connection.State.ESTABLISHED) {
                    host.idle(Long.MAX_VALUE);
                }
                assertThatThrownBy(connection::awaitEstablished)
                        .hasMessageContaining("no active RDMA port leads to 203.0.113.1");
                return assertThat(host.nanoTime()).isLessThan(Peer.PATIENCE.toNanos());
            }
        }));
        assertThat(caught.summary())
                .contains("deadlock", "client waits for anything to arrive at", "SetUpMistakesTest.java:");
    }

    @Test
    void pinningMoreThanAContainerAllows() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> {
            try (Peer peer =
                    new Peer(sim.addHost("container", DeviceProfile.strict().pinLimitBytes(64 << 10)))) {
                peer.pd.allocate(mistaken ? 64 << 10 : 56 << 10).close();
            }
        });
        assertThat(caught.summary()).contains("RLIMIT_MEMLOCK is 64 KiB", "ulimit -l");
    }
}
