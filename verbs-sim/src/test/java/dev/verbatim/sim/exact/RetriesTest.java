package dev.verbatim.sim.exact;

import static dev.verbatim.sim.exact.Bench.PATH;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.RNR_RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.exact.Bench.Sent;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How often and when an RC requester tries again. */
class RetriesTest {
    /** The specification's encoding of the RNR NAK timer, by code, in microseconds. */
    private static final int[] RNR_MICROS = {
        655_360, 10, 20, 30, 40, 60, 80, 120, 160, 240, 320, 480, 640, 960, 1_280, 1_920, 2_560, 3_840, 5_120, 7_680,
        10_240, 15_360, 20_480, 30_720, 40_960, 61_440, 81_920, 122_880, 163_840, 245_760, 327_680, 491_520
    };

    @Test
    void anUnansweredPacketLeavesOnceAndThenOnceForEachRetry() {
        for (int retries = 0; retries <= 7; retries++) {
            try (Bench bench = Bench.connected(PATH.retryCount(retries), PATH.retryCount(7 - retries))) {
                bench.cut();
                bench.write(8);
                bench.finish();
                assertThat(bench.sent("WRITE")).hasSize(retries + 1);
                assertThat(bench.a.poll()).containsExactly(RETRY_EXC_ERR);
            }
        }
    }

    @Test
    void eachTryWaitsForTheTimeoutOfTheRequestersCode() {
        for (int code = 1; code <= 31; code++) {
            try (Bench bench = Bench.connected(PATH.ackTimeoutCode(code).retryCount(2), PATH.ackTimeoutCode(0))) {
                long timeout = 4096L << code;
                bench.cut();
                bench.write(8);
                bench.runUntilSent("WRITE", 3);
                long first = bench.sent("WRITE").getFirst().nanos();
                assertThat(bench.sent("WRITE"))
                        .map(packet -> packet.nanos() - first)
                        .containsExactly(0L, timeout, 2 * timeout);
                while (bench.a.poll().isEmpty()) {
                    assertThat(bench.sim.step()).isTrue();
                }
                assertThat(bench.sim.nanoTime() - first).isEqualTo(3 * timeout);
            }
        }
    }

    @Test
    void aTimeoutCodeOfZeroWaitsForEver() {
        try (Bench bench = Bench.connected(PATH.ackTimeoutCode(0), PATH)) {
            bench.cut();
            bench.write(8);
            bench.sim.advance(Duration.ofDays(365));
            assertThat(bench.sent("WRITE")).hasSize(1);
            assertThat(bench.a.poll()).isEmpty();
        }
    }

    @Test
    void progressRestoresEveryRetry() {
        try (Bench bench = Bench.connected(PATH.retryCount(3), PATH)) {
            bench.cut();
            bench.write(8);
            bench.runUntilSent("WRITE", 3);
            bench.settle();
            bench.heal();
            bench.finish();
            assertThat(bench.a.poll()).containsExactly(SUCCESS);

            bench.cut();
            bench.write(8);
            bench.finish();
            assertThat(bench.sent("WRITE")).hasSize(4 + 4);
        }
    }

    @Test
    void aSequenceErrorCostsOneRetryAndNoWait() {
        for (int retries = 0; retries <= 1; retries++) {
            try (Bench bench = Bench.connected(PATH.retryCount(retries), PATH)) {
                bench.cut();
                bench.write(8);
                bench.settle();
                bench.heal();
                bench.write(8);
                bench.write(8);
                bench.settle();
                assertThat(bench.sent("NAK_SEQUENCE")).hasSize(1);
                assertThat(bench.a.poll())
                        .isEqualTo(
                                retries == 0
                                        ? List.of(RETRY_EXC_ERR, WR_FLUSH_ERR, WR_FLUSH_ERR)
                                        : List.of(SUCCESS, SUCCESS, SUCCESS));
            }
        }
    }

    @Test
    void aMessageWithoutAReceiveLeavesOnceAndThenOnceForEachRnrRetry() {
        for (int retries = 0; retries <= 6; retries++) {
            try (Bench bench = Bench.connected(PATH.rnrRetryCount(retries).retryCount(0), PATH)) {
                bench.send(8);
                bench.finish();
                assertThat(bench.sent("SEND")).hasSize(retries + 1);
                assertThat(bench.a.poll()).containsExactly(RNR_RETRY_EXC_ERR);
            }
        }
    }

    @Test
    void anRnrRetryCountOfSevenNeverRunsOut() {
        try (Bench bench =
                Bench.connected(PATH.rnrRetryCount(7), PATH.rnrRetryCount(0).rnrDelayCode(1))) {
            bench.send(0);
            bench.sim.advance(Duration.ofMillis(4));
            assertThat(bench.sent("SEND")).hasSizeGreaterThan(300);
            bench.b.qp.postReceive(1);
            bench.finish();
            assertThat(bench.a.poll()).containsExactly(SUCCESS);
        }
    }

    @Test
    void theRnrDelayIsThatOfTheRespondersCode() {
        for (int code = 0; code <= 31; code++) {
            PathSettings requester = PATH.rnrRetryCount(1).rnrDelayCode(31 - code);
            try (Bench bench = Bench.connected(requester, PATH.rnrDelayCode(code))) {
                bench.send(0);
                bench.finish();
                List<Sent> tries = bench.sent("SEND");
                long refused = bench.sent("NAK_NOT_READY").getFirst().nanos();
                // An empty SEND and its refusal are equally long, and so take equally long.
                long flight = refused - tries.getFirst().nanos();
                assertThat(tries.getLast().nanos() - refused - flight)
                        .as("the delay of code %d", code)
                        .isEqualTo(RNR_MICROS[code] * 1000L);
            }
        }
    }

    @Test
    void progressRestoresEveryRnrRetry() {
        try (Bench bench = Bench.connected(PATH.rnrRetryCount(3), PATH)) {
            bench.send(0);
            bench.runUntilSent("NAK_NOT_READY", 3);
            bench.b.qp.postReceive(1);
            bench.finish();
            assertThat(bench.a.poll()).containsExactly(SUCCESS);

            bench.send(0);
            bench.finish();
            assertThat(bench.sent("SEND")).hasSize(4 + 4);
        }
    }

    @Test
    void anRnrAnswerRestoresEveryRetry() {
        try (Bench bench = Bench.connected(PATH.retryCount(2), PATH)) {
            bench.cut();
            bench.send(0);
            bench.runUntilSent("SEND", 2);
            bench.settle();
            bench.heal();
            bench.runUntilSent("NAK_NOT_READY", 1);
            bench.settle();
            bench.cut();
            bench.finish();
            assertThat(bench.sent("SEND")).hasSize(3 + 3);
            assertThat(bench.a.poll()).containsExactly(RETRY_EXC_ERR);
        }
    }

    @Test
    void aTimeoutNeitherSpendsNorRestoresAnRnrRetry() {
        try (Bench bench = Bench.connected(PATH.rnrRetryCount(3), PATH)) {
            bench.send(0);
            bench.runUntilSent("NAK_NOT_READY", 2);
            bench.settle();
            bench.cut();
            bench.runUntilSent("SEND", 3);
            bench.settle();
            bench.heal();
            bench.finish();
            assertThat(bench.sent("NAK_NOT_READY")).hasSize(4);
            assertThat(bench.a.poll()).containsExactly(RNR_RETRY_EXC_ERR);
        }
    }

    @Test
    void aLongMessageIsAcknowledgedEvery32PacketsAndAtItsEnd() {
        try (Bench bench = Bench.connected(PATH.maxMtu(Mtu.BYTES_256), PATH)) {
            bench.write(Bench.BYTES);
            bench.finish();
            List<Integer> psns = bench.sent("WRITE").stream().map(Sent::psn).toList();
            assertThat(psns).hasSize(256);
            assertThat(bench.sent("ACK"))
                    .map(Sent::psn)
                    .isEqualTo(psns.stream()
                            .filter(psn -> psns.indexOf(psn) % 32 == 0 || psn.equals(psns.getLast()))
                            .toList());
        }
    }
}
