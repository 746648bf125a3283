package dev.verbatim.sim.exact;

import static dev.verbatim.sim.exact.Bench.PATH;
import static dev.verbatim.verbs.CompletionStatus.LOC_LEN_ERR;
import static dev.verbatim.verbs.CompletionStatus.LOC_PROT_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.exact.Bench.Sent;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.ReceiveQueue;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Transport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The depths of queues and the sizes of requests: the last that fits, and the first that does not. */
class QueueLimitsTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 8, 13})
    void aSendQueueHoldsItsDepthAndAPollFreesTheSlotsUpToItsRequest(int depth) {
        try (Bench bench = new Bench()) {
            bench.connect(bench.a.spec().sendDepth(depth), bench.b.spec());
            bench.a.qp.postWrite(0, bench.a.region, 0, 8, bench.b.region.remote(), 0, UNSIGNALED);
            assertThat(countTaken(() -> bench.write(8))).isEqualTo(depth - 1);
            bench.finish();
            assertThat(bench.write(8)).isFalse();
            for (int freed : new int[] {2, 1}) {
                bench.a.cq.poll(1, _ -> {});
                assertThat(countTaken(() -> bench.write(8))).isEqualTo(freed);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReceiveQueueHoldsItsDepthAndAPollFreesOneSlot(boolean shared) {
        for (int depth : new int[] {2, 5, 8}) {
            try (Bench bench = new Bench()) {
                SharedReceiveQueue pool = bench.b.pd.createSharedReceiveQueue(depth, 1);
                QueuePairSpec spec = bench.b.spec();
                bench.connect(bench.a.spec(), shared ? spec.sharedReceiveQueue(pool) : spec.receiveDepth(depth));
                ReceiveQueue queue = shared ? pool : bench.b.qp;
                assertThat(countTaken(() -> queue.postReceive(1))).isEqualTo(depth);
                bench.send(0);
                bench.send(0);
                bench.finish();
                assertThat(queue.postReceive(1)).isFalse();
                bench.b.cq.poll(1, _ -> {});
                assertThat(countTaken(() -> queue.postReceive(1))).isEqualTo(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 8})
    void aCompletionQueueHoldsItsDepthAndDiesOfOneMore(int depth) {
        try (Bench bench = new Bench()) {
            bench.sim.waive(Hazard.COMPLETION_OVERRUN);
            CompletionQueue queue = bench.a.device.createCompletionQueue(depth);
            bench.connect(QueuePairSpec.reliable(queue), bench.b.spec());
            for (int count = 0; count < depth; count++) {
                bench.write(8);
            }
            bench.finish();
            assertThat(bench.a.device.pollEvent()).isNull();
            bench.write(8);
            bench.finish();
            assertThat(bench.a.device.pollEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.CQ_ERR, queue, 0));
            assertThatThrownBy(() -> queue.poll(1, _ -> {})).hasMessageContaining("overran");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 6})
    void aSharedQueuesLimitFiresOnceWhenFewerAreLeft(int limit) {
        try (Bench bench = new Bench()) {
            SharedReceiveQueue pool = bench.b.pd.createSharedReceiveQueue(6, 1);
            bench.connect(bench.a.spec(), bench.b.spec().sharedReceiveQueue(pool));
            countTaken(() -> pool.postReceive(1));
            pool.armLimit(limit);
            for (int left = 5; left >= 0; left--) {
                bench.send(0);
                bench.finish();
                assertThat(countTaken(() -> bench.b.device.pollEvent() != null)).isEqualTo(left == limit - 1 ? 1 : 0);
                assertThat(pool.limit()).isEqualTo(left < limit ? 0 : limit);
            }
        }
    }

    @Test
    void aRequestTakesExactlyTheInlineBytesAndBuffersThatWereAskedFor() {
        try (Bench bench = new Bench()) {
            bench.connect(
                    bench.a.spec().inlineBytes(37).sendScatterEntries(3),
                    bench.b.spec().receiveScatterEntries(5));
            IntFunction<SendBatch> inline =
                    bytes -> bench.a.pd.newSendBatch(1).send(1).inline(bench.a.region.segment(), 0, bytes);
            IntFunction<SendBatch> gather = buffers -> {
                SendBatch batch = bench.a.pd.newSendBatch(1).send(1);
                for (int index = 0; index < buffers; index++) {
                    batch.buffer(bench.a.region, index, 1);
                }
                return batch;
            };
            IntFunction<ReceiveBatch> scatter = buffers -> {
                ReceiveBatch batch = bench.b.pd.newReceiveBatch(1).receive(1);
                for (int index = 0; index < buffers; index++) {
                    batch.buffer(bench.b.region, index, 1);
                }
                return batch;
            };
            assertThatIllegalArgumentException().isThrownBy(() -> bench.a.qp.post(inline.apply(38)));
            assertThatIllegalArgumentException().isThrownBy(() -> bench.a.qp.post(gather.apply(4)));
            assertThatIllegalArgumentException().isThrownBy(() -> bench.b.qp.post(scatter.apply(6)));
            assertThat(bench.a.qp.post(inline.apply(37))).isOne();
            assertThat(bench.a.qp.post(gather.apply(3))).isOne();
            assertThat(bench.b.qp.post(scatter.apply(5))).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void messagesAndAnswersAreCutAtTheSmallerMtu(Mtu mtu) {
        int full = mtu.bytes();
        try (Bench bench = new Bench(DeviceProfile.strict().mtu(Mtu.BYTES_4096))) {
            bench.connect(bench.a.spec(), bench.b.spec().path(PATH.maxMtu(mtu)));
            for (int bytes : new int[] {0, full, full + 1, 2 * full, 2 * full + 1}) {
                bench.write(bytes);
                bench.finish();
                bench.a.qp.postRead(1, bench.a.region, 0, bytes, bench.b.region.remote(), 0, SIGNALED);
                bench.finish();
            }
            assertThat(bench.a.poll()).hasSize(10).containsOnly(SUCCESS);
            for (String kind : new String[] {"WRITE", "READ_RESPONSE"}) {
                assertThat(bench.sent(kind))
                        .map(Sent::bytes)
                        .containsExactly(0, full, full, 1, full, full, full, full, 1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDatagramHoldsOneMtu(Mtu mtu) {
        try (Bench bench = new Bench(DeviceProfile.strict().mtu(mtu))) {
            QueuePair from = bench.a.pd.createQueuePair(QueuePairSpec.of(Transport.UD, bench.a.cq));
            QueuePair to = bench.b.pd.createQueuePair(QueuePairSpec.of(Transport.UD, bench.b.cq));
            from.activate(1);
            to.activate(1);
            to.postReceive(1, bench.b.region, 0, QueuePair.DATAGRAM_HEADER_BYTES + mtu.bytes());
            AddressHandle handle = bench.a.pd.createAddressHandle(to.address());
            for (int extra = 0; extra <= 1; extra++) {
                from.postDatagram(1, bench.a.region, 0, mtu.bytes() + extra, handle, to.number(), 1, SIGNALED);
            }
            bench.finish();
            assertThat(bench.a.poll()).containsExactly(SUCCESS, LOC_LEN_ERR);
            assertThat(bench.b.poll()).containsExactly(SUCCESS);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aReceiveHoldsExactlyItsLength(int extra) {
        try (Bench bench = Bench.connected(PATH, PATH)) {
            bench.b.qp.postReceive(1, bench.b.region, 0, 2500);
            bench.send(2500 + extra);
            bench.finish();
            assertThat(bench.b.poll()).containsExactly(extra == 0 ? SUCCESS : LOC_LEN_ERR);
        }
    }

    /** The length is checked before the key, so the longest message shows as a fault of its key. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aMessageHoldsOneGibibyte(int extra) {
        try (Bench bench = Bench.connected(PATH, PATH)) {
            assertThat(bench.a.device.port().maxMessageBytes()).isEqualTo(1 << 30);
            bench.a.qp.post(bench.a
                    .pd
                    .newSendBatch(1)
                    .send(1)
                    .rawBuffer(bench.a.region.address(), (1 << 30) + extra, bench.a.region.localKey()));
            bench.finish();
            assertThat(bench.a.poll()).containsExactly(extra == 0 ? LOC_PROT_ERR : LOC_LEN_ERR);
        }
    }

    private static int countTaken(BooleanSupplier post) {
        int taken = 0;
        while (taken < 100 && post.getAsBoolean()) {
            taken++;
        }
        return taken;
    }
}
