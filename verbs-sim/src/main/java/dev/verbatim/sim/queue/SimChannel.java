package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import org.jspecify.annotations.Nullable;

/** A completion channel. */
public final class SimChannel implements ChannelDriver, Mailbox.Owner {
    private static final int MAX_EVENTS = 1 << 20;

    final Mailbox<CompletionQueueDriver> events;

    private final HostMemory host;
    private final ResourceTracker.Entry entry;

    public SimChannel(HostMemory host) {
        this.host = host;
        this.events = new Mailbox<>(host.activity(), MAX_EVENTS);
        this.entry = host.resources().open("completion channel");
    }

    @Override
    public Mailbox<?> mailbox() {
        return events;
    }

    @Override
    public @Nullable CompletionQueueDriver poll() {
        host.scheduler().enter();
        try {
            return events.poll();
        } finally {
            host.scheduler().exit();
        }
    }

    @Override
    public void close() {
        entry.close();
    }
}
