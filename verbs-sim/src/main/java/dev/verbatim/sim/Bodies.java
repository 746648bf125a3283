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

    private final Referee referee;
    private final HandOffScheduler scheduler;

    /** How many bodies that a run waits for each host has. */
    private final Map<Activity, Integer> unfinished = new HashMap<>();

    private boolean daemonsOnly = true;
    private int pendingActions;

    Bodies(Referee referee) {
        this.referee = referee;
        this.scheduler = referee.scheduler;
    }

    <T extends @Nullable Object> Task<T> spawn(Host host, boolean daemon, Simulation.Body<T> body) {
        String name = host.name();
        Activity home = referee.cluster.get(name).memory.activity();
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
                    referee.runAction(action);
                }),
                scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(delay)));
    }

    /** Warns of what the test set up, and ends without. */
    void warnOfWorkLeft() {
        if (!referee.hasFailed() && pendingActions > 0) {
            referee.warn("an action of sim.after never ran, as the test ended before its time");
        }
        if (!referee.hasFailed() && scheduler.events() == 0 && !unfinished.isEmpty()) {
            referee.warn("bodies were spawned but never ran; call run()");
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
        long deadline = deadlineAfter(referee.limits.time());
        referee.onWait();
        while (!unfinished.isEmpty()) {
            ensureMayGoOn();
            if (scheduler.timeline.now() >= deadline) {
                throw referee.timeLimitPassed("the bodies went on waiting");
            }
            scheduler.driveUntil(deadline);
        }
        referee.checkLocks();
        referee.throwIfFailed();
        if (daemonsOnly && scheduler.timeline.now() == 0 && scheduler.threads.anyCanRun()) {
            referee.warn("there were only daemons, so they were stopped at once; start what has to finish with spawn");
        }
        referee.cluster.landWrites();
        beforeStopping.run();
        stop(scheduler.threads::interruptAll, () -> referee.hasFailed() || scheduler.hasIgnoredInterrupt());
        referee.checkLocks();
        ensureMayGoOn();
        if (scheduler.threads.anyCanRun()) {
            referee.warn("these threads ignored the interrupt at the run's end, and were stopped by force:"
                    + scheduler.threads.describeWaits());
        }
        stop(scheduler.threads::killAll, () -> false);
        referee.cluster.landWrites();
        referee.throwIfFailed();
        referee.warnOfUntaken();
    }

    private void ensureMayGoOn() {
        referee.throwIfFailed();
        referee.throwIfInterrupted();
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = deadlineAfter(referee.limits.time());
        referee.onWait();
        while (!condition.getAsBoolean()) {
            if (scheduler.timeline.now() >= deadline || !stepOn()) {
                throw referee.timeLimitPassed("the condition stayed false");
            }
        }
    }

    boolean step() {
        referee.onWait();
        return stepOn();
    }

    private boolean stepOn() {
        boolean stepped = scheduler.step();
        ensureMayGoOn();
        return stepped;
    }

    void advance(Duration duration) {
        long deadline = deadlineAfter(duration);
        referee.onWait();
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
        referee.setStopping(true);
        try {
            request.run();
            scheduler.driveThreads(GRACE, giveUp);
        } finally {
            referee.setStopping(false);
        }
    }

    private long deadlineAfter(Duration duration) {
        return Math.min(scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(duration)), Timeline.NEVER - 1);
    }
}
