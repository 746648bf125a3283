package dev.verbatim.model.safety;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.SOLICITED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** In steady state, posting and polling allocate nothing on the heap. */
@Tag("neutral")
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int ROUNDS = 100;
    private static final int ATTEMPTS = 30;

    private final Loopback loop = new Loopback();

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void sendAndReceive() {
        QueuePair qp = loop.queuePair(RC);
        assertAllocatesNothing(2, () -> {
            qp.postReceive(1, loop.region, 64, 64);
            qp.postSendWithImmediate(2, loop.region, 0, 64, 7, SIGNALED.and(SOLICITED));
        });
    }

    @Test
    void writeReadAndAtomics() {
        QueuePair qp = loop.queuePair(RC);
        assertAllocatesNothing(2, () -> {
            qp.postWrite(1, loop.region, 0, 64, loop.remote, 64, UNSIGNALED);
            qp.postRead(2, loop.region, 128, 64, loop.remote, 64, SIGNALED);
            qp.postFetchAdd(3, loop.region, 256, loop.remote, 264, 1, SIGNALED);
        });
    }

    @Test
    void batchesWithScatterListsAndInlineData() {
        QueuePair qp = loop.queuePair(
                QueuePairSpec.reliable(loop.completions).sendScatterEntries(2).inlineBytes(16));
        SendBatch sends = loop.domain.newSendBatch(2);
        ReceiveBatch receives = loop.domain.newReceiveBatch(1);
        MemorySegment onHeap = MemorySegment.ofArray(new byte[16]);
        assertAllocatesNothing(2, () -> {
            qp.post(receives.receive(1).buffer(loop.region, 512, 16));
            qp.post(sends.write(2, loop.remote, 64)
                    .buffer(loop.region, 0, 8)
                    .buffer(loop.region, 16, 8)
                    .send(3)
                    .inline(onHeap, 0, 16)
                    .flags(SIGNALED));
        });
    }

    @Test
    void datagrams() {
        QueuePair qp = loop.queuePair(UD);
        AddressHandle self = loop.own(loop.domain.createAddressHandle(qp.address()));
        assertAllocatesNothing(2, () -> {
            qp.postReceive(1, loop.region, 64, 128);
            qp.postDatagram(2, loop.region, 0, 64, self, qp.number(), Loopback.DATAGRAM_KEY, SIGNALED);
        });
    }

    /** Linking and pools allocate at first, so one whole stretch of rounds without a byte is what counts. */
    private void assertAllocatesNothing(int completions, Runnable post) {
        long bytes = Long.MAX_VALUE;
        for (int attempt = 0; attempt < ATTEMPTS && bytes > 0; attempt++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int round = 0; round < ROUNDS; round++) {
                post.run();
                loop.complete(completions);
            }
            bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(bytes).as("bytes allocated in %d rounds", ROUNDS).isZero();
    }
}
