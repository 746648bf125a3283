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
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The spawned bodies of a simulation, and the ways of driving them. */
final class Bodies {
    private static final Duration GRACE = Duration.ofMinutes(1);

    /** Adopted threads get this much time and these many events, first to do what they are about to, and then to end. */
    private static final Duration LINGERING = Duration.ofSeconds(2);

    private static final int LINGERING_EVENTS = 200;

    private final FailureRecorder failureRecorder;
    private final HandOffScheduler scheduler;

    /** How many bodies that a run waits for each host has. */
    private final Map<Activity, Integer> unfinished = new HashMap<>();

    private final Set<Activity> withDaemons = new HashSet<>();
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
        if (daemon) {
            withDaemons.add(home);
        }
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
        linger(scheduler.threads::anyAdoptedIsReady);
        failureRecorder.checkLocks();
        failureRecorder.throwIfFailed();
        if (daemonsOnly && scheduler.timeline.now() == 0 && scheduler.threads.anyCanRun()) {
            failureRecorder.warn(
                    "there were only daemons, so they were stopped at once; start what has to finish with spawn");
        }
        failureRecorder.cluster.landWrites();
        beforeStopping.run();
        stop(
                scheduler.threads::interruptOwn,
                () -> failureRecorder.hasFailed()
                        || scheduler.hasIgnoredInterrupt()
                        || !scheduler.threads.anyOwnCanRun());
        failureRecorder.checkLocks();
        ensureMayGoOn();
        if (scheduler.threads.anyOwnCanRun()) {
            failureRecorder.warn("these threads ignored the interrupt at the run's end, and were stopped by force:"
                    + scheduler.threads.describeWaits());
        }
        stopAdopted();
        stop(scheduler.threads::killAll, () -> false);
        failureRecorder.cluster.landWrites();
        failureRecorder.throwIfFailed();
        failureRecorder.warnOfUntaken();
    }

    /** One that outlives its interrupt may be a library's own, which ends when idle and is started again in a later run. */
    private void stopAdopted() {
        if (scheduler.threads.anyAdoptedIsBusy()) {
            String cutShort = scheduler.threads.describeUnfinished(host -> !withDaemons.contains(host));
            if (!cutShort.isEmpty()) {
                failureRecorder.warn(
                        "the bodies ended before these threads, which were interrupted; join them:" + cutShort);
            }
            failureRecorder.setStopping(true);
            scheduler.threads.interruptAdopted();
            linger(scheduler.threads::anyAdoptedIsBusy);
            failureRecorder.setStopping(false);
        }
    }

    private void linger(BooleanSupplier condition) {
        scheduler.stepWhile(
                LINGERING, LINGERING_EVENTS, () -> !failureRecorder.hasFailed() && condition.getAsBoolean());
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
