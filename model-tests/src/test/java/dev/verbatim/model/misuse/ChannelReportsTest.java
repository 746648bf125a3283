package dev.verbatim.model.misuse;

import static dev.verbatim.model.misuse.Peers.CONFIG;
import static dev.verbatim.model.misuse.Peers.LARGE;
import static dev.verbatim.model.misuse.Peers.TIMEOUT;
import static dev.verbatim.model.misuse.Peers.line;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What missed deadlines, leaks, deadlocks and traces say about channels. */
@SuppressWarnings("CheckReturnValue") // These programs are careless on purpose.
class ChannelReportsTest {
    private static final Duration MOMENT = Duration.ofMillis(1);
    private static final EndpointConfig NARROW = CONFIG.with(Setting.RING_SLOTS, 0)
            .with(Setting.WINDOW, 2)
            .with(Setting.BACKLOG, 3)
            .with(Setting.COALESCING, false);

    @Test
    void aSenderWithoutRoomIsToldOfItsBacklogAndCredits() {
        Peers.run(NARROW, peers -> {
            for (int tag = 0; tag < 5; tag++) {
                peers.out.send(tag, new byte[8]);
            }
            assertThatThrownBy(() -> peers.out.send(5, new byte[8], MOMENT))
                    .hasMessageContainingAll("messages in the backlog: 3", "credits to send with: 0 of 2");
            assertThatThrownBy(() -> peers.out.flush(MOMENT)).hasMessageContaining("messages in the backlog: 3");
            peers.progress();
            assertThatThrownBy(() -> peers.in.shutdown(MOMENT))
                    .hasMessageContainingAll("arrived and were not taken: 2", "the peer has yet to take");
        });
    }

    @Test
    void aReceiverThatHoldsItsSenderBackIsToldWhereItRetained() {
        Peers.run(NARROW, peers -> {
            for (int tag = 0; tag < 3; tag++) {
                peers.out.send(tag, new byte[8]);
            }
            String retainedAt = line(2);
            for (int count = 0; count < 2; count++) {
                peers.in.receive(TIMEOUT);
            }
            peers.progress();
            assertThatThrownBy(() -> peers.in.receive(MOMENT))
                    .hasMessageContaining(retainedAt + " and not closed, which hold the peer back: 2");
        });
    }

    @Test
    void aClaimThatWasNeverEndedIsNamed() {
        Peers.run(CONFIG, peers -> {
            String claimedAt = line(1);
            peers.out.claim(1, 8, TIMEOUT);
            assertThatThrownBy(() -> peers.out.send(2, new byte[8])).hasMessageContaining(claimedAt);
            assertThatThrownBy(() -> peers.out.receive(MOMENT)).hasMessageContaining(claimedAt);
        });
    }

    @Test
    void aTransferThatIsGivenUpIsListedWithTheOthers() {
        Peers.run(CONFIG, peers -> {
            peers.out.trySend(7, peers.allocate(LARGE));
            assertThatThrownBy(() -> peers.out.send(8, new byte[LARGE], MOMENT))
                    .hasMessageContainingAll(
                            "did not finish in time: the send to 198.18.0.2:1 (tag 8, 100000 bytes)",
                            "(tag 7, 100000 bytes) waits for the peer to make progress");
        });
        Peers.run(CONFIG, peers -> {
            peers.sim.partition("client", "server");
            assertThatThrownBy(() -> peers.out.read(peers.remote, 8, peers.allocate(16), MOMENT))
                    .hasMessageContainingAll(
                            "the read of 16 bytes from 198.18.0.2:1 at offset 8: 16 bytes posted, 0 completed", "READ");
        });
    }

    @Test
    void aMissedAcceptOrConnectSaysHowFarItGot() {
        Peers.run(CONFIG, peers -> {
            assertThatThrownBy(() -> peers.client.accept(MOMENT)).hasMessageContaining("does not listen");
            assertThatThrownBy(() -> peers.server.accept(MOMENT)).hasMessageContaining("listens at 198.18.0.2:1");
            assertThatThrownBy(() -> peers.client.connect(peers.out.remoteAddress(), MOMENT))
                    .hasMessageContaining("the peer has not answered");
        });
    }

    @Test
    void aLeakAndADeadlockNameTheProgramsLine() {
        try (Simulation sim = Simulation.create(1)) {
            String openedAt = line(1);
            Endpoint.open(sim.addHost("a"), CONFIG);
            assertThatThrownBy(sim::checkForLeaks).hasMessageContaining(openedAt);
        }
        try (Simulation sim = Simulation.create(1)) {
            Endpoint endpoint = Endpoint.open(sim.addHost("a"), CONFIG);
            String waitsAt = line(1);
            sim.spawn("a", _ -> endpoint.accept(Duration.ofDays(1)));
            assertThatThrownBy(sim::run).hasMessageContaining(waitsAt);
        }
    }

    @Test
    void aTraceShowsMessagesAccessesAndTheEndsOfChannels() {
        Peers.run(CONFIG, peers -> {
            peers.out.trySend(7, peers.allocate(LARGE));
            peers.deliver();
            peers.out.fetchAdd(peers.remote, 8, 1, TIMEOUT);
            peers.out.abort();
            assertThat(peers.sim.trace().text())
                    .containsSubsequence(
                            "the channel to 198.18.0.2:1 is open",
                            "started the send to 198.18.0.2:1 (tag 7, 100000 bytes)",
                            "completed the send to 198.18.0.2:1 (tag 7, 100000 bytes) by RGET",
                            "delivered tag 7, 100000 bytes from ",
                            "started the fetchAdd on 198.18.0.2:1 at offset 8",
                            "completed the fetchAdd on 198.18.0.2:1 at offset 8",
                            "ABORTED: the channel to 198.18.0.2:1 was aborted");
        });
    }
}
