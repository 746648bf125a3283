package dev.verbatim.onesided.device;

import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;

/** The HCAs, each with a protection domain and one completion queue for all its rails. */
public final class Adapters {
    private static final int MAX_REQUESTS = 1024;
    private static final int SEND_DEPTH = 64;
    private static final Duration OUTAGE = Duration.ofSeconds(3);

    /** Asking for events is a system call. */
    private static final long EVENT_INTERVAL_NANOS = 10_000_000;

    private final Host host;
    private final Settings settings;
    private final List<ProtectionDomain> domains;
    private final CompletionQueue[] queues;
    private final SendBatch[] batches;
    private final int maxRequests;
    private int inlineBytes = 64;
    private long nextEventsNanos;

    public Adapters(Host host, Settings settings, Teardown teardown) {
        this.host = host;
        this.settings = settings;
        List<Device> devices = settings.ports().isEmpty()
                ? List.of(teardown.add(host.openDevice(), Device::close))
                : settings.ports().stream()
                        .map(port -> teardown.add(host.openDevice(port), Device::close))
                        .toList();
        // Twice as deep as what is in flight, since a destroyed rail may leave its completions behind.
        int depth = devices.stream()
                .mapToInt(device -> device.limits().completionDepth())
                .reduce(2 * MAX_REQUESTS, Math::min);
        maxRequests = Math.max(1, depth / 2);
        domains = devices.stream()
                .map(device -> teardown.add(device.createProtectionDomain(), ProtectionDomain::close))
                .toList();
        queues = devices.stream()
                .map(device -> teardown.add(device.createCompletionQueue(depth), CompletionQueue::close))
                .toArray(CompletionQueue[]::new);
        batches = domains.stream().map(domain -> domain.newSendBatch(1)).toArray(SendBatch[]::new);
    }

    public List<ProtectionDomain> domains() {
        return domains;
    }

    /** Returns how many requests may be in flight over all rails. */
    public int maxRequests() {
        return maxRequests;
    }

    /** Returns the longest write that every rail takes inline. */
    public int inlineBytes() {
        return inlineBytes;
    }

    public SendBatch batch(int hca) {
        return batches[hca].clear();
    }

    public QueuePair createQueuePair(int hca) {
        ProtectionDomain domain = domains.get(hca);
        QueuePairSpec spec = QueuePairSpec.reliable(queues[hca])
                .sendDepth(Math.min(SEND_DEPTH, domain.device().limits().queueDepth()))
                .receiveDepth(1)
                .path(settings.path().outlasting(OUTAGE));
        try {
            QueuePair queuePair = domain.createQueuePair(spec.inlineBytes(inlineBytes));
            inlineBytes = Math.min(inlineBytes, queuePair.capacity().inlineBytes());
            return queuePair;
        } catch (VerbsException refused) {
            // Trying is the only way to learn how much a device takes inline.
            inlineBytes = 0;
            return domain.createQueuePair(spec.inlineBytes(0));
        }
    }

    /** Empties every completion queue, and throws if a device has failed. */
    public int poll(CompletionHandler handler) {
        int handled = 0;
        for (CompletionQueue queue : queues) {
            handled += queue.poll(2 * maxRequests, handler);
        }
        if (handled == 0 && host.nanoTime() >= nextEventsNanos) {
            nextEventsNanos = host.nanoTime() + EVENT_INTERVAL_NANOS;
            for (int hca = 0; hca < queues.length; hca++) {
                checkEvents(domains.get(hca).device());
            }
        }
        return handled;
    }

    /** A dead adapter flushes nothing. */
    private static void checkEvents(Device device) {
        for (AsyncEvent event = device.pollEvent(); event != null; event = device.pollEvent()) {
            if (event.kind() == AsyncEvent.Kind.DEVICE_FATAL || event.kind() == AsyncEvent.Kind.CQ_ERR) {
                throw new VerbsException(
                        VerbsException.Reason.DEVICE_FAILED, device.devicePort() + " has failed: " + event.kind());
            }
        }
    }
}
