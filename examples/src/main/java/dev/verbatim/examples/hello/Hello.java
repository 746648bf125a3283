package dev.verbatim.examples.hello;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;

/** Writes into its own memory through the device, and reads that back. */
public final class Hello {
    public void main() {
        try (Host host = Verbs.open();
                Device device = host.openDevice();
                ProtectionDomain pd = device.createProtectionDomain();
                CompletionQueue cq = device.createCompletionQueue(16);
                MemoryRegion region = pd.allocate(4096, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ);
                QueuePair qp = pd.createQueuePair(QueuePairSpec.reliable(cq))) {
            qp.connect(qp.address()); // A peer's address would come as bytes.
            region.segment().setString(0, "hello");
            // A post returns false only if the queue is full.
            qp.postWrite(1, region, 0, 6, region.remote(), 1024, SendFlags.UNSIGNALED);
            qp.postRead(2, region, 2048, 6, region.remote(), 1024, SendFlags.SIGNALED);
            long deadline = host.deadlineAfter(Duration.ofSeconds(5));
            while (cq.poll(16, Completion::throwIfFailed) == 0) {
                host.idle(deadline);
            }
            IO.println(region.segment().getString(2048) + " from " + host.providerName());
        }
    }
}
