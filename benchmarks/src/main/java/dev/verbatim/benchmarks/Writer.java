package dev.verbatim.benchmarks;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;

/** One end of an RC connection that only WRITEs. */
final class Writer {
    final MemoryRegion region;
    final QueuePair queuePair;
    final CompletionQueue completions;

    /** Creates one with single-owner queues. */
    Writer(Host host, long bytes) {
        this(host.openDevice(), bytes, true);
    }

    Writer(Device device, long bytes, boolean singleOwner) {
        ProtectionDomain domain = device.createProtectionDomain();
        region = domain.allocate(bytes, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        CompletionQueueSpec completionSpec = CompletionQueueSpec.ofDepth(16);
        completions = device.createCompletionQueue(singleOwner ? completionSpec.singleOwner() : completionSpec);
        QueuePairSpec spec = QueuePairSpec.reliable(completions);
        queuePair = domain.createQueuePair(singleOwner ? spec.singleOwner() : spec);
    }

    void post(long bytes, RemoteRegion target) {
        if (!queuePair.postWrite(1, region, 0, bytes, target, 0, SendFlags.SIGNALED)) {
            throw new IllegalStateException("the send queue is full");
        }
    }

    int poll() {
        return completions.poll(1, Completion::throwIfFailed);
    }
}
