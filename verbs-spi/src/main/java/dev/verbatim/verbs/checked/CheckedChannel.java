package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A completion channel. */
final class CheckedChannel implements CompletionChannel, CheckedSelectable {
    final CheckedDevice device;
    final Lifetime lifetime = new Lifetime("completion channel");
    final ChannelDriver driver;

    private final Readiness readiness;
    private final Supplier<@Nullable CompletionQueue> poller = this::poll;

    CheckedChannel(CheckedDevice device) {
        this.device = device;
        this.driver = lifetime.create(device.driver::createChannel, device.lifetime);
        this.readiness = new Readiness(device.host, lifetime, driver);
    }

    @Override
    public Readiness readiness() {
        return readiness;
    }

    @Override
    public @Nullable CompletionQueue poll() {
        device.host.runtime.schedulingPoint();
        lifetime.enter();
        try {
            for (CompletionQueueDriver fired; (fired = driver.poll()) != null; ) {
                if (device.subject(fired) instanceof CompletionQueue queue) {
                    return queue;
                }
            }
            return null;
        } finally {
            lifetime.exit();
        }
    }

    @Override
    public @Nullable CompletionQueue await(long deadlineNanos) {
        return readiness.await(deadlineNanos, poller);
    }

    @Override
    public void close() {
        lifetime.close(readiness::closeSource);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
