package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;

/**
 * A completion queue. Completions are fetched in bursts and handed out one by one with the guard released, so a handler
 * may wait or poll again, and one that throws loses nothing.
 */
final class CheckedCompletionQueue extends FetchedCompletions implements CompletionQueue {
    final Lifetime lifetime;
    final CompletionQueueDriver driver;

    private final QueueGuard guard;
    private final int depth;
    private final boolean hasChannel;

    CheckedCompletionQueue(CheckedDevice device, CompletionQueueSpec spec) {
        super(device);
        Checks.withinLimit(
                "a completion queue's depth", spec.depth(), 1, device.limits().completionDepth(), device);
        CheckedChannel channel = spec.channel()
                .map(given -> Checks.ours(CheckedChannel.class, given, "channel"))
                .orElse(null);
        if (channel != null) {
            Checks.sameOwner(channel.device, device, channel, "device");
        }
        spec.vector()
                .ifPresent(vector ->
                        Checks.withinLimit("a completion vector", vector, 0, device.completionVectors() - 1, device));
        ChannelDriver events = channel == null ? null : channel.driver;
        this.hasChannel = channel != null;
        this.lifetime = new Lifetime("completion queue of depth " + spec.depth());
        this.guard = new QueueGuard(lifetime, spec.isSingleOwner(), device.host.runtime);
        this.driver = lifetime.create(
                () -> spec.vector().isPresent()
                        ? device.driver.createCompletionQueue(
                                spec.depth(), events, spec.vector().getAsInt())
                        : device.driver.createCompletionQueue(spec.depth(), events),
                device.lifetime,
                channel == null ? null : channel.lifetime);
        this.depth = driver.depth();
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int poll(int limit, CompletionHandler handler) {
        if (limit < 0) {
            throw new IllegalArgumentException("the limit of a poll must not be negative: " + limit);
        }
        requireNonNull(handler, "handler");
        CompletionView view;
        boolean more;
        boolean entered = guard.beginWork();
        try {
            view = limit == 0 ? null : take(driver, limit, true);
            if (view == null) {
                return 0;
            }
            more = limit > 1 && !isDrained();
        } finally {
            guard.endWork(entered);
        }
        deliver(view, handler);
        return more ? pollAfterFirst(limit, handler) : 1;
    }

    /** Most polls find one completion or none, so the loop stays out of their way. */
    private int pollAfterFirst(int limit, CompletionHandler handler) {
        int handled = 1;
        for (boolean more = true; more; ) {
            CompletionView view;
            // A handler may close the queue, which ends the poll rather than failing it.
            guard.enterEvenIfClosed();
            try {
                view = lifetime.isClosed() ? null : take(driver, limit - handled, false);
                if (view == null) {
                    break;
                }
                more = ++handled < limit && !isDrained();
            } finally {
                guard.exit();
            }
            deliver(view, handler);
        }
        return handled;
    }

    private static void deliver(CompletionView view, CompletionHandler handler) {
        try {
            handler.onCompletion(view);
        } finally {
            view.close();
        }
    }

    @Override
    public void arm() {
        arm(false);
    }

    @Override
    public void armSolicited() {
        arm(true);
    }

    private void arm(boolean solicitedOnly) {
        boolean entered = guard.beginWork();
        try {
            if (!hasChannel) {
                throw new IllegalStateException(this + " has no channel; give it one with CompletionQueueSpec.channel");
            }
            driver.arm(solicitedOnly);
        } finally {
            guard.endWork(entered);
        }
    }

    @Override
    public void close() {
        guard.close(() -> {
            driver.close();
            device.forget(driver);
        });
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
