package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.profile.DeviceProfile;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowControlTest {
    private static final EndpointConfig NARROW =
            Rig.SMALL.with(Setting.RING_SLOTS, 0).with(Setting.WINDOW, 4).with(Setting.BACKLOG, 2);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSlowReceiverHoldsItsSenderBackAndNobodyElse(boolean shared) {
        EndpointConfig config = NARROW.with(Setting.SHARED_RECEIVES, shared)
                .with(Setting.COALESCING, false)
                .with(Setting.POOL_MAX, 18);
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", config);
            Pair slow = rig.connect(rig.add("slow", config), server);
            Pair other = rig.connect(rig.add("other", config), server);
            slow.in().pause();

            IntStream.range(0, 6).forEach(tag -> rig.send(slow.out(), tag, 2000));
            IntStream.range(0, 50).forEach(tag -> rig.send(other.out(), tag, 2000));
            rig.settle();
            server.assertReceivedEach(50, 2000);
            assertThat(slow.out().trySend(6, new byte[1], 0)).isEqualTo(SendResult.BUSY);
            assertThat(slow.out().counters().snapshot())
                    .containsEntry("creditStalls", 2L)
                    .containsEntry("backlog", 2L);

            server.received.clear();
            slow.client().events.clear();
            slow.in().resume();
            rig.settle();
            server.assertReceivedEach(6, 2000);
            assertThat(slow.client().events).containsExactly("writable");
        }
    }

    @Test
    void creditReturnsEvenIfMostOfTheWindowIsRetained() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(NARROW);
            pair.server().reaction = message -> {
                if (message.tag() < 3) {
                    pair.server().retained.add(message.retain());
                }
            };

            IntStream.range(0, 30).forEach(tag -> rig.send(pair.out(), tag, 7000));
            rig.settle();

            pair.server().assertReceivedEach(30, 7000);
        }
    }

    @Test
    void messagesThatWaitSharePackets() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(NARROW);

            IntStream.range(0, 104).forEach(tag -> {
                var _ = pair.out().trySend(tag, Rig.pattern(tag, 21), 0);
            });
            rig.settle();

            pair.server().assertReceivedEach(104, 21);
            assertThat(pair.out().counters().snapshot())
                    .containsEntry("creditStalls", 1L)
                    .containsEntry("coalescedMessages", 99L);
        }
    }

    @Test
    void aSendThatFindsNoRoomInTimeSendsNothingAndKeepsTheChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(NARROW);
            IntStream.range(0, 6).forEach(tag -> rig.send(pair.out(), tag, 7000));

            assertThatThrownBy(() -> pair.out().send(6, new byte[7000], Duration.ofMillis(5)))
                    .hasMessageContaining("nothing was sent");
            assertThatThrownBy(() -> pair.out().flush(Duration.ofMillis(5))).hasMessageContaining("not flushed");
            rig.send(pair.out(), 6, 7000);
            rig.settle();

            pair.server().assertReceivedEach(7, 7000);
        }
    }

    @Test
    void theSharedQueueGrowsOnItsLimitEventUpToItsMaximum() {
        EndpointConfig config = Rig.SMALL
                .with(Setting.RING_SLOTS, 0)
                .with(Setting.SHARED_RECEIVES_INITIAL, 8)
                .with(Setting.SHARED_RECEIVES_MAX, 11);
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(config);
            assertThat(pair.server().count(Counter.BUFFERS_POSTED)).isEqualTo(8);

            for (int tag = 0; tag < 80; tag++) {
                rig.send(pair.out(), tag, 8);
                if (tag % 16 == 15) {
                    rig.sim.advance(Duration.ofMillis(1));
                    rig.settle();
                }
            }

            pair.server().assertReceivedEach(80, 8);
            assertThat(pair.server().count(Counter.BUFFERS_POSTED)).isEqualTo(11);
        }
    }

    @Test
    void aDeviceWithoutOptionalFeaturesStillCarriesEverything() {
        try (Rig rig = new Rig(DeviceProfile.strict().capabilities(Set.of()).maxInlineBytes(0))) {
            Pair pair = rig.connect(Rig.SMALL);

            rig.send(pair.out(), 0, 8);
            rig.send(pair.out(), 1, 50_000);
            rig.settle();

            pair.server().assertReceived(8, 50_000);
        }
    }
}
