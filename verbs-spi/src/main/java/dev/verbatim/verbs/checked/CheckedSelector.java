package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Selectable;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.provider.JdkRuntime;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A selector. Its monitor is never held while it sleeps or runs an action, and is taken after a source's. */
final class CheckedSelector implements Selector {
    private static final int MAX_READY = 32;
    private static final Duration SYSTEM_CALL_INTERVAL = Duration.ofNanos(20_000);

    private record Watch(Readiness readiness, Runnable onReady) {}

    private final OpenHost host;
    private final Lifetime lifetime = new Lifetime("selector");
    private final SelectorDriver driver;
    private final List<@Nullable Watch> watchByToken = new ArrayList<>();
    private final Map<Readiness, Integer> tokens = new HashMap<>();
    private final BitSet usedTokens = new BitSet();
    private final int[] readyTokens = new int[MAX_READY];
    private boolean selecting;
    // Written under the monitor. Volatile, so that an idle loop need not take that just to ask.
    private volatile boolean closed;

    // The driver's wake-up is used up by any look, so this flag is what keeps one for the next sleep.
    private boolean woken;

    CheckedSelector(OpenHost host, @Nullable Lifetime parent) {
        this.host = host;
        this.driver = lifetime.create(host.driver::openSelector, parent);
    }

    @Override
    public void add(Selectable source, Runnable onReady) {
        Readiness readiness =
                Checks.ours(CheckedSelectable.class, source, "source").readiness();
        Checks.sameOwner(readiness.host, host, source, "host");
        readiness.lifetime.ensureOpen();
        readiness.watchWith(this, requireNonNull(onReady, "onReady"));
    }

    @Override
    public void remove(Selectable source) {
        Checks.ours(CheckedSelectable.class, source, "source").readiness().stopWatchingWith(this);
    }

    synchronized void watch(Readiness readiness, Runnable onReady) {
        ensureOpen();
        if (tokens.containsKey(readiness)) {
            throw new IllegalArgumentException(readiness.lifetime + " is watched by this selector already");
        }
        int token = usedTokens.nextClearBit(0);
        driver.add(readiness.source, token);
        usedTokens.set(token);
        tokens.put(readiness, token);
        if (token == watchByToken.size()) {
            watchByToken.add(null);
        }
        watchByToken.set(token, new Watch(readiness, onReady));
    }

    synchronized void forget(Readiness readiness) {
        Integer token = tokens.remove(readiness);
        if (token != null) {
            watchByToken.set(token, null);
            usedTokens.clear(token);
            driver.remove(readiness.source);
        }
    }

    @Override
    public int select(long deadlineNanos) {
        ensureOpen();
        Checks.notInterrupted();
        int ran = selectUnlessClosed(deadlineNanos);
        if (ran == 0) {
            Checks.notInterrupted();
        }
        return ran;
    }

    @Override
    public int selectNow() {
        ensureOpen();
        host.runtime.schedulingPoint();
        return dispatch(0, false);
    }

    @Override
    public Duration pollInterval() {
        return host.runtime instanceof JdkRuntime ? SYSTEM_CALL_INTERVAL : Duration.ZERO;
    }

    int selectUnlessClosed(long deadlineNanos) {
        return dispatch(deadlineNanos, true);
    }

    private int dispatch(long deadlineNanos, boolean usesWakeup) {
        boolean mustNotSleep;
        synchronized (this) {
            if (closed) {
                return 0;
            }
            if (selecting) {
                throw new IllegalStateException("the selector is selecting already; only one call may at a time");
            }
            selecting = true;
            mustNotSleep = woken;
        }
        try {
            int ready = driver.await(mustNotSleep ? 0 : deadlineNanos, readyTokens);
            if (usesWakeup) {
                useUpWakeup();
            }
            return runActions(ready);
        } finally {
            finishSelecting();
        }
    }

    private int runActions(int ready) {
        int ran = 0;
        for (int i = 0; i < ready; i++) {
            Watch watch = watchOf(readyTokens[i]);
            if (watch != null) {
                watch.onReady().run();
                ran++;
            }
        }
        return ran;
    }

    private synchronized @Nullable Watch watchOf(int token) {
        return watchByToken.get(token);
    }

    private synchronized void useUpWakeup() {
        woken = false;
    }

    private synchronized void finishSelecting() {
        selecting = false;
        if (closed && lifetime.isClosed()) {
            driver.close();
        }
    }

    @Override
    public synchronized void wakeup() {
        if (!closed && !woken) {
            woken = true;
            driver.wakeup();
        }
    }

    private void ensureOpen() {
        if (closed) {
            throw new IllegalStateException("selector is closed");
        }
    }

    @Override
    public void close() {
        for (Watch watch : refuseFurtherUse()) {
            watch.readiness().stopWatchingWith(this);
        }
        synchronized (this) {
            // A selecting thread is still inside the driver, so it closes the driver on its way out.
            lifetime.close(selecting ? driver::wakeup : driver::close);
        }
    }

    private synchronized List<Watch> refuseFurtherUse() {
        closed = true;
        return watchByToken.stream().filter(Objects::nonNull).toList();
    }
}
