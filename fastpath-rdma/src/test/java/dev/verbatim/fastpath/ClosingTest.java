package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ClosingTest {
    private static final EndpointConfig NARROW =
            Rig.SMALL.with(Setting.RING_SLOTS, 0).with(Setting.WINDOW, 2);

    @Test
    void aShutdownDeliversEverythingAndLetsThePeerAnswer() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(NARROW.with(Setting.RAILS, 2));
            pair.server().reaction = message -> {
                var _ = message.channel().trySend(message.tag(), message.toByteArray(), 0);
            };
            int[] sizes = {8, 50_000, 8, 8, 9000, 8, 8, 8};
            IntStream.range(0, sizes.length).forEach(tag -> rig.send(pair.out(), tag, sizes[tag]));

            pair.out().startShutdown(Rig.TIMEOUT);
            assertThatThrownBy(() -> pair.out().trySend(0, new byte[1], 0)).hasMessageContaining("is closing");
            rig.settle();

            pair.client().assertReceived(sizes);
            assertThat(pair.client().events).endsWith("closed in order");
            assertThat(pair.server().events).endsWith("closed in order");
        }
    }

    @Test
    void aShutdownSaysAtItsDeadlineWhatWasLeft() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(NARROW);
            IntStream.range(0, 7).forEach(tag -> rig.send(pair.out(), tag, 8));
            long start = rig.sim.nanoTime();

            assertThatThrownBy(() -> pair.client().endpoint.shutdown(Duration.ofSeconds(2)))
                    .hasMessageContaining("did not close in time")
                    .hasMessageContaining("5 messages had not left");
            assertThat(Duration.ofNanos(rig.sim.nanoTime() - start))
                    .isBetween(Duration.ofSeconds(2), Duration.ofMillis(2001));
            rig.settle();

            pair.server().assertReceivedEach(2, 8);
            assertThat(pair.server().events).endsWith("closed DISCONNECTED");
        }
    }

    @ParameterizedTest
    @MethodSource("dev.verbatim.fastpath.MessagingTest#profiles")
    void closingDoesNotWaitForThePeerWhichStillGetsEverything(DeviceProfile profile) {
        try (Rig rig = new Rig(profile)) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RAILS, 2).with(Setting.RING_THRESHOLD, 0));
            rig.settle();
            IntStream.range(0, 12).forEach(tag -> rig.send(pair.out(), tag, 3000));

            pair.client().endpoint.close();
            pair.client().polled = false;
            rig.settle();

            pair.server().assertReceivedEach(12, 3000);
            assertThat(pair.server().events).containsExactly("closed in order");
            assertThatThrownBy(() -> pair.out().send(0, new byte[1])).hasMessage("the endpoint is closed");
        }
    }

    @Test
    void aPeerThatClosesWithoutReadingIsReported() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            rig.send(pair.out(), 0, 8);
            pair.in().pause();
            rig.settle();

            pair.in().close();
            rig.settle();

            assertThat(pair.out().failure().orElseThrow()).hasMessageContaining("before it had taken everything");
            assertThat(pair.server().events).isEmpty();
        }
    }

    @Test
    void receivedMessagesOutlastTheChannelAndThenReceiveThrows() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            rig.send(pair.out(), 5, 8);
            pair.out().close();
            Channel in = pair.in();
            pair.server().endpoint.progressUntil(() -> in.state() == Channel.State.CLOSED, Rig.TIMEOUT);

            try (RetainedMessage last = in.receive(Rig.TIMEOUT)) {
                assertThat(last.tag()).isEqualTo(5);
            }
            assertThatThrownBy(in::tryReceive).hasMessageEndingWith("is closed");
        }
    }

    @Test
    void anAbortIsImmediateEndsEveryOperationAndSparesAnOpenClaim() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, 0));
            rig.settle();
            RemoteMemory remote = pair.server()
                    .endpoint
                    .expose(rig.arena.allocate(8), Access.REMOTE_READ)
                    .handle();
            var _ = pair.out().tryRead(remote, 0, rig.arena.allocate(8), 2);
            rig.send(pair.out(), 1, 50_000);
            Claim claim = pair.out().tryClaim(0, 8);

            pair.out().abort();

            assertThat(pair.out().state()).isEqualTo(Channel.State.CLOSED);
            assertThatThrownBy(claim.putLong(0, 1)::commit).hasMessageContaining("was aborted");
            rig.settle();
            assertThat(pair.client().events).endsWith("failed 1", "failed 2", "closed ABORTED");
            assertThat(pair.client().count(Counter.BUFFERS_IN_USE))
                    .isEqualTo(pair.client().count(Counter.BUFFERS_POSTED));
        }
    }

    @Test
    void peersComeAndGoWithoutUsingAnythingUp() {
        try (Rig rig = new Rig()) {
            Node server =
                    rig.add("server", Rig.SMALL.with(Setting.MAX_CHANNELS, 2).with(Setting.SHARED_RECEIVES_MAX, 32));
            Node client = rig.add("client", Rig.SMALL);
            Set<Long> openObjects = new HashSet<>();
            for (int round = 0; round < 40; round++) {
                Pair pair = rig.connect(client, server);
                pair.in().attach(round);
                IntStream.range(0, 12).forEach(tag -> rig.send(pair.out(), tag, 9000));
                // Each round cuts the transfer at another point.
                IntStream.range(0, round * 3).forEach(_ -> rig.sim.step());
                (round % 2 == 0 ? pair.in() : pair.out()).abort();
                rig.settle();
                assertThat(server.closed.getLast().attachment()).isEqualTo(round);
                openObjects.add((long) rig.sim.usage("server").openObjects());
            }
            server.received.clear();

            Pair last = rig.connect(client, server);
            IntStream.range(0, 50).forEach(tag -> rig.send(last.out(), tag, 9000));
            rig.settle();
            server.assertReceivedEach(50, 9000);
            assertThat(openObjects).hasSizeLessThan(3);
            assertThat(server.count(Counter.BUFFERS_POSTED)).isEqualTo(32);
        }
    }
}
