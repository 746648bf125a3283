package dev.verbatim.sim.hardware;

import static dev.verbatim.verbs.SendFlags.SIGNALED;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A device with a domain, a completion queue and memory with every right. It closes what it owns, newest first. */
final class Side implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    final Host host;
    final Device device;
    final ProtectionDomain domain;
    final CompletionQueue queue;
    final MemoryRegion region;
    final MemorySegment memory;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    Side(Host host) {
        this(host, "sim0", Ordering.STRICT);
    }

    Side(Host host, String name, Ordering ordering) {
        this.host = host;
        device = own(host.openDevice(name));
        domain = own(device.createProtectionDomain());
        queue = own(device.createCompletionQueue(256));
        region = own(domain.allocate(1 << 14, Access.setOf(Access.values()), ordering));
        memory = region.segment();
    }

    /** Returns a second view of this one's memory, through the host's other device. */
    MemoryRegion alsoThrough(Side other) {
        return own(other.domain.register(memory, Access.values()));
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    QueuePairSpec spec() {
        return QueuePairSpec.reliable(queue).inlineBytes(64);
    }

    QueuePair create(QueuePairSpec spec) {
        return own(domain.createQueuePair(spec));
    }

    /** Connects a new queue pair here to a new one there, and returns both, this one first. */
    QueuePair[] link(Side other) {
        return join(create(spec()), other.create(other.spec()));
    }

    static QueuePair[] join(QueuePair one, QueuePair other) {
        one.connect(other.address());
        other.connect(one.address());
        return new QueuePair[] {one, other};
    }

    void await(int completions) {
        long deadline = host.deadlineAfter(PATIENCE);
        for (int left = completions; (left -= queue.poll(left, Completion::throwIfFailed)) > 0; ) {
            host.idle(deadline);
        }
    }

    void until(BooleanSupplier condition) {
        for (long deadline = host.deadlineAfter(PATIENCE); !condition.getAsBoolean(); ) {
            host.idle(deadline);
        }
    }

    void write(QueuePair queuePair, Side target) {
        queuePair.postWrite(1, region, 0, 8, target.region.remote(), 0, SIGNALED);
        await(1);
    }

    List<AsyncEvent.Kind> events() {
        return Stream.generate(device::pollEvent)
                .takeWhile(Objects::nonNull)
                .map(AsyncEvent::kind)
                .toList();
    }

    void start(Simulation sim, Runnable steps) {
        sim.spawn(host.name(), _ -> {
            steps.run();
            return true;
        });
    }

    @Override
    public void close() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
    }
}
