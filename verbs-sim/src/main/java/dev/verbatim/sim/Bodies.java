package dev.verbatim.sim;

import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The spawned bodies of a simulation, and the ways of driving them. */
final class Bodies {
    private static final Duration GRACE = Duration.ofMinutes(1);

    private final Referee referee;
    private final HandOffScheduler scheduler;
    private int unfinished;

    Bodies(Referee referee) {
        this.referee = referee;
        this.scheduler = referee.scheduler;
    }

    <T extends @Nullable Object> Task<T> spawn(Host host, boolean daemon, Simulation.Body<T> body) {
        String name = host.name();
        Task<T> task = host.spawn(name, () -> {
            try {
                scheduler.ensureCurrentThreadAlive();
                return body.run(host);
            } catch (Throwable thrown) {
                if (!scheduler.isCurrentThreadKilled()) {
                    referee.onUncaught(name, thrown);
                }
                throw thrown;
            } finally {
                if (!daemon && --unfinished == 0) {
                    scheduler.wakeOutside();
                }
            }
        });
        unfinished += daemon ? 0 : 1;
        return task;
    }

    void run(Runnable beforeStopping) {
        long deadline = deadlineAfter(referee.timeLimit);
        while (unfinished > 0) {
            referee.throwIfFailed();
            if (scheduler.timeline.now() >= deadline) {
                throw referee.timeLimitPassed("the bodies went on waiting");
            }
            scheduler.driveUntil(deadline);
        }
        referee.throwIfFailed();
        beforeStopping.run();
        stop(scheduler::interruptAll);
        stop(() -> scheduler.kill(null));
        referee.throwIfFailed();
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = deadlineAfter(referee.timeLimit);
        while (!condition.getAsBoolean()) {
            if (scheduler.timeline.now() >= deadline || !step()) {
                throw referee.timeLimitPassed("the condition stayed false");
            }
        }
    }

    boolean step() {
        boolean stepped = scheduler.step();
        referee.throwIfFailed();
        return stepped;
    }

    void advance(Duration duration) {
        long deadline = deadlineAfter(duration);
        do {
            scheduler.driveUntil(deadline);
            referee.throwIfFailed();
        } while (scheduler.timeline.now() < deadline);
    }

    void killAll() {
        if (!scheduler.isStuck()) {
            stop(() -> scheduler.kill(null));
        }
    }

    private void stop(Runnable request) {
        referee.setStopping(true);
        try {
            request.run();
            long deadline = deadlineAfter(GRACE);
            while (scheduler.hasThreads() && scheduler.timeline.now() < deadline) {
                scheduler.driveUntil(deadline);
            }
        } finally {
            referee.setStopping(false);
        }
    }

    private long deadlineAfter(Duration duration) {
        return Math.min(scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(duration)), Timeline.NEVER - 1);
    }
}
