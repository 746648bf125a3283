package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.QueuePairDriver;
import org.jspecify.annotations.Nullable;

/** What a queue pair is built on, checked against its domain and device. */
record QueuePairParts(
        CheckedCompletionQueue sendCompletions,
        CheckedCompletionQueue receiveCompletions,
        @Nullable CheckedSharedQueue sharedQueue) {

    static QueuePairParts of(CheckedDomain domain, QueuePairSpec spec) {
        CheckedDevice device = domain.device;
        DeviceLimits limits = device.limits();
        QueuePairCapacity asked = spec.capacity();
        Checks.withinLimit("sendDepth", asked.sendDepth(), 0, limits.queueDepth(), device);
        Checks.withinLimit("receiveDepth", asked.receiveDepth(), 0, limits.queueDepth(), device);
        Checks.withinLimit("sendScatterEntries", asked.sendScatterEntries(), 0, limits.scatterEntries(), device);
        Checks.withinLimit("receiveScatterEntries", asked.receiveScatterEntries(), 0, limits.scatterEntries(), device);
        CheckedSharedQueue shared = spec.sharedReceiveQueue()
                .map(given -> Checks.ours(CheckedSharedQueue.class, given, "shared receive queue"))
                .orElse(null);
        if (shared != null) {
            Checks.sameOwner(shared.domain.device, device, shared, "device");
            if (spec.transport() == Transport.UC) {
                throw new IllegalArgumentException("only RC and UD queue pairs can use a shared receive queue");
            }
        }
        return new QueuePairParts(
                queue(device, spec.sendCompletions()), queue(device, spec.receiveCompletions()), shared);
    }

    private static CheckedCompletionQueue queue(CheckedDevice device, CompletionQueue given) {
        CheckedCompletionQueue queue = Checks.ours(CheckedCompletionQueue.class, given, "completion queue");
        Checks.sameOwner(queue.device, device, queue, "device");
        return queue;
    }

    QueuePairDriver create(Lifetime lifetime, CheckedDomain domain, QueuePairSpec spec) {
        return lifetime.create(
                () -> domain.driver.createQueuePair(
                        spec.transport(),
                        spec.capacity(),
                        sendCompletions.driver,
                        receiveCompletions.driver,
                        sharedQueue == null ? null : sharedQueue.driver),
                domain.lifetime,
                sendCompletions.lifetime,
                receiveCompletions.lifetime,
                sharedQueue == null ? null : sharedQueue.lifetime);
    }
}
