package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingPathTest {
    private static final EndpointConfig EAGER = Rig.SMALL.with(Setting.RING_THRESHOLD, 0);

    @Test
    void aRingIsOfferedAtTheThresholdForThatDirectionAlone() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            IntStream.range(0, 9).forEach(tag -> rig.send(pair.out(), tag, 8));
            rig.settle();
            assertThat(pair.server().count(Counter.RINGS)).isZero();

            rig.send(pair.out(), 9, 8);
            rig.settle();

            assertThat(pair.out().counters().get(Counter.RING_SLOTS)).isEqualTo(16);
            assertThat(pair.in().counters().get(Counter.RING_SLOTS)).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"true, AUTO, 1", "false, AUTO, 2", "true, IMMEDIATE, 2", "false, FLAGS, 1"})
    void flagsArePolledOnlyOnAPromiseOfOrderOrOnRequest(boolean inOrder, RingArrival arrival, int mode) {
        try (Rig rig = new Rig(inOrder ? DeviceProfile.infiniBand() : DeviceProfile.strict())) {
            Pair pair = rig.connect(EAGER.with(Setting.RING_ARRIVAL, arrival));
            rig.settle();

            assertThat(pair.in().counters().get(Counter.RING_MODE)).isEqualTo(mode);
        }
    }

    @Test
    void pendingOffersCountTowardTheLimitAndAClosedRingMakesRoom() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", EAGER.with(Setting.RING_LIMIT, 1));
            Pair first = rig.connect(rig.add("first", Rig.SMALL), server);
            first.client().polled = false;
            Pair second = rig.connect(rig.add("second", Rig.SMALL), server);
            rig.settle();
            assertThat(second.out().counters().get(Counter.RING_SLOTS)).isZero();

            first.in().abort();
            rig.send(second.out(), 0, 8);
            rig.settle();

            assertThat(second.out().counters().get(Counter.RING_SLOTS)).isEqualTo(16);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"refused", "no memory for the mirror", "no memory for the ring"})
    void aRingThatFallsThroughFreesEverythingAndLeavesTheChannelWorking(String why) {
        EndpointConfig tight = EAGER.with(Setting.PIN_LIMIT, 48 * 12 * 1024L);
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(
                    why.equals("refused")
                            ? Rig.SMALL.with(Setting.RING_SLOTS, 0)
                            : why.endsWith("mirror") ? tight : Rig.SMALL,
                    why.endsWith("ring") ? tight : EAGER);
            IntStream.range(0, 20).forEach(tag -> rig.send(pair.out(), tag, 8));
            rig.settle();

            pair.server().assertReceivedEach(20, 8);
            assertThat(pair.client().count(Counter.RING_MESSAGES)).isZero();
            assertThat(pair.server().count(Counter.RINGS)).isZero();
            assertThat(pair.server().count(Counter.PINNED_BYTES))
                    .isEqualTo(pair.server().count(Counter.BUFFERS) * 12 * 1024);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 32, 95", "false, 32, 95", "true, 3000, 70"})
    void aOneWayStreamStaysOnTheRing(boolean shared, int size, int percent) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.SHARED_RECEIVES, shared));
            IntStream.range(0, 2000).forEach(tag -> rig.send(pair.out(), tag, size));
            rig.runUntil(() -> pair.server().received.size() == 2000);

            pair.server().assertReceivedEach(2000, size);
            assertThat(pair.client().count(Counter.RING_MESSAGES)).isGreaterThan(20L * percent);
        }
    }

    @Test
    void sendAndReceiveTakeOverWhileTheTailIsRetained() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(EAGER.with(Setting.COALESCING, false));
            rig.settle();
            pair.server().retainEverything();
            rig.send(pair.out(), 0, 8);
            rig.settle();
            pair.server().reaction = _ -> {};

            IntStream.range(1, 200).forEach(tag -> rig.send(pair.out(), tag, 8));
            rig.settle();
            pair.server().assertReceivedEach(200, 8);
            assertThat(pair.out().counters().snapshot())
                    .containsEntry("ringMessages", 16L)
                    .containsEntry("ringCredits", 0L);

            pair.server().retained.getFirst().close();
            rig.settle();
            assertThat(pair.out().counters().get(Counter.RING_CREDITS)).isEqualTo(16);
        }
    }
}
