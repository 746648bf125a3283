package dev.verbatim.sim.hca;

import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.queue.SimChannel;
import dev.verbatim.sim.queue.SimCompletionQueue;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.DomainDriver;
import org.jspecify.annotations.Nullable;

/** One opening of a device, with its own queue of asynchronous events. */
final class SimDevice implements DeviceDriver, Mailbox.Owner {
    private static final int MAX_EVENTS = 1 << 16;
    private static final int COMPLETION_VECTORS = 4;

    final Hca hca;
    final HostMemory process;
    final Mailbox<DeviceEvent> events;

    private final Scheduler scheduler;
    private final ResourceTracker.Entry entry;

    SimDevice(Hca hca, HostMemory process) {
        this.process = process;
        this.hca = hca;
        this.scheduler = process.scheduler();
        this.entry = process.resources().open("device");
        this.events = new Mailbox<>(process.activity(), MAX_EVENTS);
        hca.openers.add(this);
    }

    @Override
    public Mailbox<?> mailbox() {
        return events;
    }

    @Override
    public DeviceInfo query() {
        return scheduler.call(() -> {
            hca.ensureAnswers();
            return hca.info();
        });
    }

    @Override
    public PortInfo queryPort(int number) {
        return scheduler.call(() -> {
            hca.ensureAnswers();
            return hca.ports.get(number - 1).info();
        });
    }

    @Override
    public DomainDriver createDomain() {
        return scheduler.call(() -> new SimDomain(this));
    }

    @Override
    public ChannelDriver createChannel() {
        return scheduler.call(() -> new SimChannel(process));
    }

    @Override
    public CompletionQueueDriver createCompletionQueue(int depth, @Nullable ChannelDriver channel) {
        return scheduler.call(() -> {
            hca.ensureRoom(
                    "completion queues",
                    hca.completionQueues,
                    hca.profile.limits().completionQueues());
            int granted = hca.sizes.ringDepth(depth);
            ResourceTracker.Entry opened =
                    hca.openQueue(process, "completion queue", hca.sizes.completionQueueBytes(granted));
            CompletionQueueDriver queue = new SimCompletionQueue(
                    process,
                    hca.profile,
                    hca.writes,
                    granted,
                    (SimChannel) channel,
                    events,
                    opened,
                    () -> hca.completionQueues--);
            hca.completionQueues++;
            return queue;
        });
    }

    @Override
    public int completionVectors() {
        return COMPLETION_VECTORS;
    }

    @Override
    public @Nullable DeviceEvent pollEvent() {
        scheduler.enter();
        try {
            return events.poll();
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public void close() {
        scheduler.run(() -> {
            hca.openers.remove(this);
            entry.close();
        });
    }
}
