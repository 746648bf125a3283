package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing says so if something that was sent may not have arrived, and says it once. */
class LossReportTest {
    private static final byte[] BYTES = new byte[8];

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void closeReportsAMessageThatThePeerNeverAcknowledged(int ringThreshold) {
        try (Rig rig = new Rig()) {
            Channel out = toLostPeer(rig, ringThreshold);
            out.send(1, BYTES);

            assertThatThrownBy(out::close)
                    .isInstanceOf(ChannelException.class)
                    .hasMessageContaining("may not have arrived");
            out.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1000})
    void closeIsQuietIfADeadPeerHadAcknowledgedEverything(int ringThreshold) {
        try (Rig rig = new Rig()) {
            Channel out = toLostPeer(rig, ringThreshold);
            out.close();

            assertThat(out.failure().orElseThrow()).hasMessageNotContaining("may not have arrived");
        }
    }

    @Test
    void closeReportsALossThatCameAboutDuringAnotherCall() {
        try (Rig rig = new Rig()) {
            assertThatThrownBy(failedUnseen(rig)::close).isInstanceOf(ChannelException.class);
        }
        try (Rig rig = new Rig()) {
            assertThatThrownBy(failedUnseen(rig).endpoint()::close).isInstanceOf(ChannelException.class);
        }
    }

    @Test
    void closeDoesNotRepeatAFailureThatACallHasThrown() {
        try (Rig rig = new Rig()) {
            Channel out = failedUnseen(rig);
            assertThatThrownBy(out::tryReceive).isInstanceOf(ChannelException.class);
            out.close();
        }
    }

    private static Channel failedUnseen(Rig rig) {
        Channel out = toLostPeer(rig, 0);
        out.send(1, BYTES);
        assertThat(out.endpoint().progressUntil(() -> out.state() == Channel.State.CLOSED, Duration.ofMinutes(1)))
                .isTrue();
        return out;
    }

    /** The peer takes one message and is then cut off for good. */
    private static Channel toLostPeer(Rig rig, int ringThreshold) {
        Rig.Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, ringThreshold));
        rig.settle();
        rig.send(pair.out(), 0, 8);
        rig.settle();
        pair.server().assertReceived(8);
        rig.sim.partition("client", "server");
        return pair.out();
    }
}
