package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.EventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects one event source with the selectors that watch it and the threads that wait on it alone. */
final class Readiness {
    final OpenHost host;
    final Lifetime lifetime;
    final EventSource source;

    private final List<CheckedSelector> watchers = new ArrayList<>(1);
    private final List<CheckedSelector> waiting = new ArrayList<>(0);
    private @Nullable CheckedSelector spare;
    private boolean sourceClosed;

    Readiness(OpenHost host, Lifetime lifetime, EventSource source) {
        this.host = host;
        this.lifetime = lifetime;
        this.source = source;
    }

    synchronized void watchWith(CheckedSelector selector, Runnable onReady) {
        if (!sourceClosed) {
            selector.watch(this, onReady);
            watchers.add(selector);
        }
    }

    synchronized void stopWatchingWith(CheckedSelector selector) {
        if (watchers.remove(selector)) {
            selector.forget(this);
        }
    }

    /** Sleeps until {@code poll} finds something; returns null at the deadline. */
    <T> @Nullable T await(long deadlineNanos, Supplier<@Nullable T> poll) {
        T found = poll.get();
        if (found != null) {
            return found;
        }
        CheckedSelector selector = borrowSelector();
        try {
            while ((found = poll.get()) == null) {
                Checks.notInterrupted();
                if (host.nanoTime() >= deadlineNanos) {
                    break;
                }
                selector.selectUnlessClosed(deadlineNanos);
            }
            return found;
        } finally {
            returnSelector(selector);
        }
    }

    /** Makes waiting threads look again, after another thread has taken an event that they wait for too. */
    synchronized void wakeWaiters() {
        waiting.forEach(CheckedSelector::wakeup);
    }

    /** Takes the source out of every selector, wakes its waiters, and closes it, once. */
    synchronized void closeSource() {
        if (sourceClosed) {
            return;
        }
        watchers.forEach(selector -> selector.forget(this));
        watchers.clear();
        waiting.forEach(CheckedSelector::close);
        if (spare != null) {
            spare.close();
            spare = null;
        }
        source.close();
        sourceClosed = true;
    }

    private synchronized CheckedSelector borrowSelector() {
        CheckedSelector selector = spare != null ? spare : openSelector();
        spare = null;
        waiting.add(selector);
        return selector;
    }

    private CheckedSelector openSelector() {
        CheckedSelector selector = new CheckedSelector(host, null);
        try {
            watchWith(selector, () -> {});
            return selector;
        } catch (RuntimeException | Error e) {
            selector.close();
            throw e;
        }
    }

    private synchronized void returnSelector(CheckedSelector selector) {
        waiting.remove(selector);
        if (spare == null && !sourceClosed && watchers.contains(selector)) {
            spare = selector;
        } else {
            selector.close();
        }
    }
}
