package dev.verbatim.sim;

import dev.verbatim.sim.schedule.Activity;
import dev.verbatim.sim.schedule.Ending;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The spawned bodies of a simulation, and the ways of driving them. */
final class Bodies {
    private static final Duration GRACE = Duration.ofMinutes(1);

    private final FailureRecorder failureRecorder;
    private final HandOffScheduler scheduler;

    /** How many bodies that a run waits for each host has. */
    private final Map<Activity, Integer> unfinished = new HashMap<>();

    private boolean daemonsOnly = true;
    private int pendingActions;

    Bodies(FailureRecorder failureRecorder) {
        this.failureRecorder = failureRecorder;
        this.scheduler = failureRecorder.scheduler;
    }

    <T extends @Nullable Object> Task<T> spawn(Host host, boolean daemon, Simulation.Body<T> body) {
        String name = host.name();
        Activity home = failureRecorder.cluster.get(name).memory.activity();
        Task<T> task = host.spawn(name, () -> {
            try {
                scheduler.ensureCurrentThreadAlive();
                return body.run(host);
            } catch (Throwable thrown) {
                var _ = scheduler.report(daemon ? Ending.Kind.DAEMON : Ending.Kind.BODY, thrown);
                throw thrown;
            } finally {
                if (!daemon) {
                    unfinished.computeIfPresent(home, (_, count) -> count == 1 ? null : count - 1);
                    wakeIfFinished();
                }
            }
        });
        daemonsOnly &= daemon;
        if (!daemon && !home.isDown()) {
            unfinished.merge(home, 1, Integer::sum);
        }
        return task;
    }

    void after(Duration delay, Runnable action) {
        pendingActions++;
        scheduler.timeline.schedule(
                Event.of(() -> {
                    pendingActions--;
                    failureRecorder.runAction(action);
                }),
                scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(delay)));
    }

    /** Warns of what the test set up, and ends without. */
    void warnOfWorkLeft() {
        if (!failureRecorder.hasFailed() && pendingActions > 0) {
            failureRecorder.warn("an action of sim.after never ran, as the test ended before its time");
        }
        if (!failureRecorder.hasFailed() && scheduler.events() == 0 && !unfinished.isEmpty()) {
            failureRecorder.warn("bodies were spawned but never ran; call run()");
        }
    }

    /** Stops a host's threads where they stand. The run no longer waits for them. */
    void freeze(Activity host) {
        scheduler.threads.freeze(host);
        if (unfinished.remove(host) != null) {
            wakeIfFinished();
        }
    }

    private void wakeIfFinished() {
        if (unfinished.isEmpty()) {
            scheduler.wakeOutside();
        }
    }

    void run(Runnable beforeStopping) {
        long deadline = deadlineAfter(failureRecorder.limits.time());
        failureRecorder.onWait();
        while (!unfinished.isEmpty()) {
            ensureMayGoOn();
            if (scheduler.timeline.now() >= deadline) {
                throw failureRecorder.timeLimitPassed("the bodies went on waiting");
            }
            scheduler.driveUntil(deadline);
        }
        failureRecorder.checkLocks();
        failureRecorder.throwIfFailed();
        if (daemonsOnly && scheduler.timeline.now() == 0 && scheduler.threads.anyCanRun()) {
            failureRecorder.warn(
                    "there were only daemons, so they were stopped at once; start what has to finish with spawn");
        }
        failureRecorder.cluster.landWrites();
        beforeStopping.run();
        stop(scheduler.threads::interruptAll, () -> failureRecorder.hasFailed() || scheduler.hasIgnoredInterrupt());
        failureRecorder.checkLocks();
        ensureMayGoOn();
        if (scheduler.threads.anyCanRun()) {
            failureRecorder.warn("these threads ignored the interrupt at the run's end, and were stopped by force:"
                    + scheduler.threads.describeWaits());
        }
        stop(scheduler.threads::killAll, () -> false);
        failureRecorder.cluster.landWrites();
        failureRecorder.throwIfFailed();
        failureRecorder.warnOfUntaken();
    }

    private void ensureMayGoOn() {
        failureRecorder.throwIfFailed();
        failureRecorder.throwIfInterrupted();
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = deadlineAfter(failureRecorder.limits.time());
        failureRecorder.onWait();
        while (!condition.getAsBoolean()) {
            if (scheduler.timeline.now() >= deadline || !stepOn()) {
                throw failureRecorder.timeLimitPassed("the condition stayed false");
            }
        }
    }

    boolean step() {
        failureRecorder.onWait();
        return stepOn();
    }

    private boolean stepOn() {
        boolean stepped = scheduler.step();
        ensureMayGoOn();
        return stepped;
    }

    void advance(Duration duration) {
        long deadline = deadlineAfter(duration);
        failureRecorder.onWait();
        do {
            scheduler.driveUntil(deadline);
            ensureMayGoOn();
        } while (scheduler.timeline.now() < deadline);
    }

    /** Unwinds every thread, the frozen ones too. */
    void killAll() {
        if (!scheduler.isStuck()) {
            scheduler.threads.thaw();
            stop(scheduler.threads::killAll, () -> false);
        }
    }

    private void stop(Runnable request, BooleanSupplier giveUp) {
        failureRecorder.setStopping(true);
        try {
            request.run();
            scheduler.driveThreads(GRACE, giveUp);
        } finally {
            failureRecorder.setStopping(false);
        }
    }

    private long deadlineAfter(Duration duration) {
        return Math.min(scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(duration)), Timeline.NEVER - 1);
    }
}
