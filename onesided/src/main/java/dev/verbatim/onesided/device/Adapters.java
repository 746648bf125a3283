package dev.verbatim.onesided.device;

import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Hca;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.VerbsException;
import java.util.List;

/** The HCAs, each with a protection domain and one completion queue for all its rails. */
public final class Adapters {
    private static final int MAX_REQUESTS = 1024;
    private static final int SEND_DEPTH = 64;

    /** Asking for events is a system call. */
    private static final long EVENT_INTERVAL_NANOS = 10_000_000;

    private final Host host;
    private final Settings settings;
    private final List<ProtectionDomain> domains;
    private final CompletionQueue[] queues;

    private final int maxRequests;

    private long nextEventsNanos;

    public Adapters(Host host, Settings settings, Closer closer) {
        this.host = host;
        this.settings = settings;
        domains = Hca.openDomains(host, settings.ports(), closer);
        List<Device> devices = domains.stream().map(ProtectionDomain::device).toList();
        // Twice as deep as what is in flight, since a destroyed rail may leave its completions behind.
        int depth = devices.stream()
                .mapToInt(device -> device.limits().completionDepth())
                .reduce(2 * MAX_REQUESTS, Math::min);
        maxRequests = Math.max(1, depth / 2);

        queues = devices.stream()
                .map(device -> closer.add(device.createCompletionQueue(depth), CompletionQueue::close))
                .toArray(CompletionQueue[]::new);
    }

    public List<ProtectionDomain> domains() {
        return domains;
    }

    /** Returns how many requests may be in flight over all rails. */
    public int maxRequests() {
        return maxRequests;
    }

    public QueuePairSpec railSpec(Hca hca, int index) {
        return QueuePairSpec.reliable(queues[index])
                .sendDepth(hca.depth(SEND_DEPTH))
                .receiveDepth(1)
                .path(settings.path().outlasting(Hca.OUTAGE));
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
