package dev.verbatim.sim.schedule;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.time.Clock;
import dev.verbatim.verbs.provider.EventSource;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A selector over mailboxes. Its cost follows the sources that are ready, not those that are watched. */
public final class SimSelector implements SelectorDriver {
    final class Watch {
        private final Mailbox<?> mailbox;
        private final int token;
        private boolean queued;
        private boolean removed;

        Watch(Mailbox<?> mailbox, int token) {
            this.mailbox = mailbox;
            this.token = token;
        }

        void becameReady() {
            if (!queued) {
                queued = true;
                candidates.add(this);
            }
            wakeSleeper();
        }
    }

    private final Scheduler scheduler;
    private final Clock clock;
    private final Runnable onClose;
    private final Map<EventSource, Watch> watches = new HashMap<>();
    private final ArrayDeque<Watch> candidates = new ArrayDeque<>();
    private @Nullable SimThread sleeper;
    private boolean woken;

    public SimSelector(Scheduler scheduler, Clock clock, Runnable onClose) {
        this.clock = clock;
        this.scheduler = scheduler;
        this.onClose = onClose;
    }

    @Override
    public void add(EventSource source, int token) {
        scheduler.run(() -> {
            Watch watch = new Watch(((Mailbox.Owner) source).mailbox(), token);
            watches.put(source, watch);
            watch.mailbox.watches.add(watch);
            if (!watch.mailbox.isEmpty()) {
                watch.becameReady();
            }
        });
    }

    @Override
    public void remove(EventSource source) {
        scheduler.run(() -> {
            Watch watch = requireNonNull(watches.remove(source));
            watch.mailbox.watches.remove(watch);
            watch.removed = true;
        });
    }

    @Override
    public int await(long deadlineNanos, int[] readyTokens) {
        scheduler.enter();
        try {
            int ready = collect(readyTokens);
            if (ready == 0 && !woken && clock.now() < deadlineNanos) {
                sleeper = scheduler.current();
                scheduler.block(clock.dueAt(deadlineNanos), "an event from a channel, device, listener or connection");
                ready = collect(readyTokens);
            }
            woken = false;
            return ready;
        } finally {
            sleeper = null;
            scheduler.exit();
        }
    }

    private int collect(int[] readyTokens) {
        int ready = 0;
        for (int left = candidates.size(); left > 0 && ready < readyTokens.length; left--) {
            Watch watch = candidates.remove();
            watch.queued = !watch.removed && !watch.mailbox.isEmpty();
            if (watch.queued) {
                readyTokens[ready++] = watch.token;
                candidates.add(watch);
            }
        }
        return ready;
    }

    @Override
    public void wakeup() {
        scheduler.run(() -> {
            woken = true;
            wakeSleeper();
        });
    }

    private void wakeSleeper() {
        if (sleeper != null) {
            scheduler.wake(sleeper);
            sleeper = null;
        }
    }

    @Override
    public void close() {
        onClose.run();
    }
}
