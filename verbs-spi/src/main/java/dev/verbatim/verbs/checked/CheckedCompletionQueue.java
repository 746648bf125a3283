package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.HostRuntime;
import java.util.Arrays;

/**
 * A completion queue. Completions are fetched in bursts and handed out one by one with the guard released, so a handler
 * may wait or poll again, and one that throws loses nothing.
 */
final class CheckedCompletionQueue implements CompletionQueue {
    final CheckedDevice device;
    final Lifetime lifetime;
    final CompletionQueueDriver driver;

    private final HostRuntime runtime;
    private final Guard guard;
    private final int depth;
    private final boolean hasChannel;
    private final boolean reusesViews;
    private final CompletionEntry[] fetched = new CompletionEntry[CompletionQueueDriver.MAX_POLL];
    private int nextFetched;
    private int fetchedCount;

    // One view for each poll that has ever been in a handler at the same time; nearly always just one.
    private CompletionView[] views = {};

    CheckedCompletionQueue(CheckedDevice device, CompletionQueueSpec spec) {
        Checks.withinLimit(
                "a completion queue's depth", spec.depth(), 1, device.limits().completionDepth(), device);
        CheckedChannel channel = spec.channel()
                .map(given -> Checks.ours(CheckedChannel.class, given, "channel"))
                .orElse(null);
        if (channel != null) {
            Checks.sameOwner(channel.device, device, channel, "device");
        }
        this.device = device;
        this.runtime = device.host.runtime;
        this.hasChannel = channel != null;
        this.reusesViews = !runtime.checksHazards();
        this.lifetime = new Lifetime("completion queue of depth " + spec.depth());
        this.guard = new Guard(lifetime, spec.isSingleOwner());
        this.driver = lifetime.create(
                () -> device.driver.createCompletionQueue(spec.depth(), channel == null ? null : channel.driver),
                device.lifetime,
                channel == null ? null : channel.lifetime);
        this.depth = driver.depth();
        Arrays.setAll(fetched, _ -> new CompletionEntry());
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
        runtime.schedulingPoint();
        int handled = 0;
        boolean more = true;
        boolean drained = false;
        while (more) {
            CompletionView view;
            // A handler may close the queue, which ends the poll rather than failing it.
            if (handled == 0) {
                guard.enter();
            } else {
                guard.enterEvenIfClosed();
            }
            try {
                if (limit == 0 || lifetime.isClosed()) {
                    break;
                }
                if (nextFetched == fetchedCount) {
                    int wanted = Math.min(limit - handled, fetched.length);
                    drained = fetch(wanted) < wanted;
                    if (fetchedCount == 0) {
                        break;
                    }
                }
                view = freeView();
                view.open(fetched[nextFetched++]);
                more = ++handled < limit && (nextFetched < fetchedCount || !drained);
            } finally {
                guard.exit();
            }
            try {
                handler.onCompletion(view);
            } finally {
                view.close();
            }
        }
        return handled;
    }

    private int fetch(int wanted) {
        fetchedCount = driver.poll(fetched, wanted);
        nextFetched = 0;
        return fetchedCount;
    }

    private CompletionView freeView() {
        if (!reusesViews) {
            return new CompletionView(device);
        }
        for (CompletionView view : views) {
            if (view.isFree()) {
                return view;
            }
        }
        views = Arrays.copyOf(views, views.length + 1);
        views[views.length - 1] = new CompletionView(device);
        return views[views.length - 1];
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
        runtime.schedulingPoint();
        guard.enter();
        try {
            if (!hasChannel) {
                throw new IllegalStateException(this + " has no channel; give it one with CompletionQueueSpec.channel");
            }
            driver.arm(solicitedOnly);
        } finally {
            guard.exit();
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
