package dev.verbatim.sim;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.WorkFailedException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** One end of an RC connection, with a region that has every right. */
final class End implements AutoCloseable {
    static final int BYTES = 64 * 1024;

    final Host host;
    final Device device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final MemoryRegion region;
    final MemorySegment memory;
    final QueuePair qp;

    End(Host host) {
        this(host, PathSettings.defaults());
    }

    End(Host host, PathSettings path) {
        this.host = host;
        device = host.openDevice();
        pd = device.createProtectionDomain();
        cq = device.createCompletionQueue(256);
        region = pd.allocate(BYTES, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC);
        memory = region.segment();
        qp = pd.createQueuePair(QueuePairSpec.reliable(cq).inlineBytes(64).path(path));
    }

    void connectTo(End other) {
        QueuePairAddress own = qp.address();
        qp.connect(other.qp.address());
        other.qp.connect(own);
    }

    /** Waits for one completion and returns its failure, or null. */
    WorkFailedException awaitOutcome() {
        WorkFailedException[] failure = {null};
        long deadline = host.deadlineAfter(Duration.ofSeconds(30));
        while (cq.poll(1, completion -> failure[0] = completion.failure()) == 0) {
            host.idle(deadline);
        }
        return failure[0];
    }

    void awaitSuccess() {
        assertThat(awaitOutcome()).isNull();
    }

    @Override
    public void close() {
        qp.close();
        region.close();
        cq.close();
        pd.close();
        device.close();
    }
}
