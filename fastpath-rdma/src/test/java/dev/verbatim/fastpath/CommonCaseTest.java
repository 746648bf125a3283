package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.profile.DeviceProfile;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What must hold where messages go straight from a ring to the handler, and where they leave that way. */
class CommonCaseTest {
    private static final int BYTES = 32;

    private final Rig rig = new Rig(DeviceProfile.infiniBand());

    @AfterEach
    void closeRig() {
        rig.close();
    }

    @Test
    void aPollKeepsToItsLimitAndTheNextGoesOn() {
        Pair pair = arrived(6);
        Node server = pair.server();

        server.endpoint.poll(0, server);
        assertThat(server.received).isEmpty();
        server.endpoint.poll(2, server);
        assertThat(server.received).hasSize(2);
        server.endpoint.poll(server);

        server.assertReceivedEach(6, BYTES);
    }

    @Test
    void aHandlerThatPausesOrThrowsLosesNothing() {
        Pair pair = arrived(4);
        Node server = pair.server();

        server.reaction = _ -> {
            throw new IllegalStateException("mine");
        };
        assertThatThrownBy(() -> server.endpoint.poll(server)).hasMessage("mine");
        server.reaction = message -> message.channel().pause();
        server.endpoint.poll(server);
        assertThat(server.received).hasSize(2);
        server.reaction = _ -> {};
        pair.in().resume();
        server.endpoint.poll(server);

        server.assertReceivedEach(4, BYTES);
    }

    @Test
    void aHandlerMayAbortTheChannelWhoseRingIsBeingRead() {
        Pair pair = arrived(4);
        pair.server().reaction = message -> message.channel().abort();

        pair.server().endpoint.poll(pair.server());

        pair.server().assertReceived(BYTES);
        assertThat(pair.server().events).endsWith("closed ABORTED");
    }

    @Test
    void repliesToASharedPacketShareAPostAndLeaveWithinThePoll() {
        Pair pair = arrived(0);
        Node server = pair.server();
        while (pair.out().counters().get(Counter.COALESCED_MESSAGES) < 9) {
            assertThat(pair.out().trySend(0, new byte[BYTES], 0)).isEqualTo(SendResult.SENT);
        }
        long alone = pair.out().counters().get(Counter.MESSAGES_SENT) - 10;
        server.reaction = message -> {
            if (server.received.size() > alone) {
                message.channel().send(0, new byte[BYTES]);
            }
        };

        rig.runUntil(() -> server.received.size() == alone + 10);

        assertThat(pair.in().counters().get(Counter.COALESCED_MESSAGES)).isGreaterThanOrEqualTo(8);
        assertThat(pair.in().isFlushed()).isTrue();
    }

    @Test
    void sevenPeersFillTheirWindowsWithNoHelpFromTheReceiver() {
        Node server = rig.add("server", EndpointConfig.defaults());
        List<Channel> channels = IntStream.range(0, 7)
                .mapToObj(peer ->
                        rig.connect(rig.add("client" + peer, Rig.SMALL), server).out())
                .toList();
        rig.settle();
        server.polled = false;

        for (Channel channel : channels) {
            IntStream.range(0, 32).forEach(tag -> rig.send(channel, tag, BYTES));
            channel.close();
        }

        server.polled = true;
        rig.runUntil(() -> server.received.size() == 7 * 32);
    }

    @Test
    void aHandlerThatKeepsThrowingOnARingStarvesNoOtherChannel() {
        Pair pair = arrived(0);
        Node server = pair.server();
        Pair plain = rig.connect(rig.add("plain", Rig.SMALL.with(Setting.RING_SLOTS, 0)), server);
        rig.settle();
        IntStream.range(0, 8).forEach(tag -> rig.send(pair.out(), tag, BYTES));
        rig.send(plain.out(), 99, BYTES);
        rig.sim.advance(Duration.ofMillis(1));
        server.reaction = _ -> {
            throw new IllegalStateException("mine");
        };

        for (int poll = 0; poll < 2; poll++) {
            assertThatThrownBy(() -> server.endpoint.poll(server)).hasMessage("mine");
        }

        assertThat(server.received).extracting(Node.Received::tag).containsExactly(0, 99);
    }

    /** Returns a pair whose server has messages in a ring that it polls, and has seen none of them. */
    private Pair arrived(int messages) {
        Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, 0));
        rig.settle();
        IntStream.range(0, messages).forEach(tag -> rig.send(pair.out(), tag, BYTES));
        rig.sim.advance(Duration.ofMillis(1));
        assertThat(pair.in().counters().get(Counter.RING_MODE)).isOne();
        assertThat(pair.out().counters().get(Counter.RING_MESSAGES)).isEqualTo(messages);
        return pair;
    }
}
