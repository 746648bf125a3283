package dev.verbatim.model.safety;

import static dev.verbatim.verbs.Access.BIND_WINDOW;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** An open device of the selected provider, with a region and queue pairs that are connected to themselves. */
final class Loopback implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final int DEPTH = 16;
    static final int DATAGRAM_KEY = 7;

    final Host host;
    final Device device;
    final ProtectionDomain domain;
    final CompletionQueue completions;
    final MemoryRegion region;
    final RemoteRegion remote;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    Loopback() {
        host = own(Verbs.open());
        device = own(host.openDevice());
        domain = own(device.createProtectionDomain());
        // Soft-RoCE frees slots without a poll, so only room for all that a test posts rules out an overrun.
        completions = own(device.createCompletionQueue(64 * DEPTH));
        region = own(domain.allocate(4096, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC, BIND_WINDOW));
        remote = region.remote();
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    QueuePair queuePair(Transport transport) {
        return queuePair(QueuePairSpec.of(transport, completions));
    }

    QueuePair queuePair(QueuePairSpec spec) {
        QueuePair qp = own(domain.createQueuePair(spec.sendDepth(DEPTH)
                .receiveDepth(DEPTH)
                .path(PathSettings.defaults().ackTimeoutCode(18))));
        if (spec.transport() == UD) {
            qp.activate(DATAGRAM_KEY);
        } else {
            qp.connect(qp.address());
        }
        return qp;
    }

    /** Polls until this many requests have succeeded. */
    void complete(int count) {
        long deadline = host.deadlineAfter(PATIENCE);
        for (int left = count; left > 0; ) {
            int polled = completions.poll(left, Completion::throwIfFailed);
            if (polled == 0) {
                host.idle(deadline);
            }
            left -= polled;
        }
    }

    @Override
    public void close() {
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (Exception e) {
                throw new AssertionError("closing failed", e);
            }
        }
    }
}
