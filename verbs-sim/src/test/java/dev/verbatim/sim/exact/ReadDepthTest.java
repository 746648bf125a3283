package dev.verbatim.sim.exact;

import static dev.verbatim.sim.exact.Bench.PATH;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.RETRY_EXC_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.PEER_NUMBER;
import static dev.verbatim.verbs.QueuePairAttribute.READS_INITIATED;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_DELAY_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How many READs and atomics each end has in hand, and how many atomics a responder remembers. */
class ReadDepthTest {
    private static final String FETCHES = "READ|FETCH_ADD";

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 16})
    void aRequesterKeepsExactlyItsDepthInFlight(int depth) {
        try (Bench bench = Bench.connected(PATH.readDepth(depth), PATH)) {
            int count = 2 * depth + 1;
            for (int slot = 0; slot < count; slot++) {
                fetch(bench, slot, slot % 2 == 0);
            }
            bench.finish();
            assertThat(bench.a.poll()).hasSize(count).containsOnly(SUCCESS);

            bench.cut();
            for (int slot = 0; slot < count; slot++) {
                fetch(bench, slot, slot % 2 == 0);
            }
            bench.settle();
            assertThat(bench.sent(FETCHES)).hasSize(count + depth);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "4, false", "4, true", "15, false", "15, true"})
    void aResponderServesExactlyItsDepthAtOnce(int depth, boolean atomic) {
        try (Bench bench = new Bench()) {
            bench.a.qp = bench.a.pd.createQueuePair(bench.a.spec());
            bench.b.qp = bench.b.pd.createQueuePair(bench.b.spec().path(PATH.readDepth(depth)));
            QueuePairAddress responder = bench.b.qp.address();
            bench.b.qp.connect(bench.a.qp.address());
            bench.a.qp.connect(withReadDepth(responder, depth + 1));
            for (int count : new int[] {depth, depth, depth + 1}) {
                for (int slot = 0; slot < count; slot++) {
                    fetch(bench, slot, atomic);
                }
                bench.finish();
                assertThat(bench.a.poll())
                        .hasSize(count)
                        .filteredOn(status -> status != SUCCESS)
                        .hasSize(count - depth)
                        .allMatch(status -> status == REM_INV_REQ_ERR);
            }
        }
    }

    @Test
    void anAtomicWhoseAnswerWasLostIsAnsweredAgainAndRunsOnce() {
        try (Bench bench = Bench.connected(PATH, PATH)) {
            bench.b.region.segment().set(JAVA_LONG, 0, 40);
            fetch(bench, 0, true);
            bench.runUntilSent("ATOMIC_RESPONSE", 1);
            bench.cut();
            bench.settle();
            bench.heal();
            bench.finish();
            assertThat(bench.sent("FETCH_ADD")).hasSize(2);
            assertThat(bench.a.poll()).containsExactly(SUCCESS);
            assertThat(bench.a.region.segment().get(JAVA_LONG, 0)).isEqualTo(40);
            assertThat(bench.b.region.segment().get(JAVA_LONG, 0)).isEqualTo(41);
        }
    }

    /** A requester that starts again from its first sequence number repeats its first atomic. */
    @ParameterizedTest
    @CsvSource({"1, 1", "1, 2", "3, 3", "3, 4", "16, 16", "16, 17"})
    void aResponderRemembersExactlyItsDepthOfAtomics(int depth, int count) {
        try (Bench bench = Bench.connected(PATH, PATH.readDepth(depth))) {
            bench.b.region.segment().set(JAVA_LONG, 0, 100);
            for (int slot = 0; slot < count; slot++) {
                fetch(bench, slot, true);
            }
            bench.finish();
            assertThat(bench.a.poll()).hasSize(count).containsOnly(SUCCESS);

            restartAt(bench, bench.sent("FETCH_ADD").getFirst().psn());
            fetch(bench, count, true);
            bench.finish();

            assertThat(bench.a.poll()).containsExactly(count <= depth ? SUCCESS : RETRY_EXC_ERR);
            assertThat(bench.a.region.segment().getAtIndex(JAVA_LONG, count)).isEqualTo(count <= depth ? 100 : 0);
            assertThat(bench.b.region.segment().get(JAVA_LONG, 0)).isEqualTo(100 + count);
        }
    }

    private static void restartAt(Bench bench, int psn) {
        QueuePairAddress peer = bench.b.qp.address();
        QueuePair qp = bench.a.qp;
        qp.modify(Transition.to(QueuePairState.RESET));
        qp.initialize();
        qp.modify(Transition.to(QueuePairState.RTR)
                .path(AddressVector.between(bench.a.device.port(), peer, PATH))
                .mtu(peer.mtu())
                .with(PEER_NUMBER, peer.number())
                .with(RECEIVE_PSN, 0)
                .with(READS_SERVED, 1)
                .with(RNR_DELAY_CODE, 1));
        qp.modify(Transition.to(QueuePairState.RTS)
                .with(SEND_PSN, psn)
                .with(READS_INITIATED, 1)
                .with(ACK_TIMEOUT_CODE, 14)
                .with(RETRY_COUNT, 1)
                .with(RNR_RETRY_COUNT, 1));
    }

    private static QueuePairAddress withReadDepth(QueuePairAddress real, int readDepth) {
        return new QueuePairAddress(
                real.linkLayer(), real.lid(), real.gid(), real.number(), real.firstPsn(), real.mtu(), readDepth);
    }

    private static void fetch(Bench bench, int slot, boolean atomic) {
        long offset = (long) slot * Long.BYTES;
        assertThat(
                        atomic
                                ? bench.a.qp.postFetchAdd(
                                        slot, bench.a.region, offset, bench.b.region.remote(), 0, 1, SIGNALED)
                                : bench.a.qp.postRead(
                                        slot, bench.a.region, offset, 8, bench.b.region.remote(), 8, SIGNALED))
                .isTrue();
    }
}
