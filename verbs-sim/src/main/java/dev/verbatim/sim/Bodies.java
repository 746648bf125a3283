package dev.verbatim.sim;

import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The spawned bodies of a simulation: how many are still to finish, and which failed first. */
final class Bodies {
    private static final Duration GRACE = Duration.ofMinutes(1);

    private final long seed;
    private final Duration timeLimit;
    private final HandOffScheduler scheduler;
    private int unfinished;
    private boolean stopping;
    private @Nullable SimulationException failure;

    Bodies(long seed, Duration timeLimit) {
        this.seed = seed;
        this.timeLimit = timeLimit;
        this.scheduler = new HandOffScheduler(
                seed,
                TimeUnit.NANOSECONDS.convert(timeLimit),
                thrown -> failed(Thread.currentThread().getName(), thrown));
    }

    HandOffScheduler scheduler() {
        return scheduler;
    }

    <T extends @Nullable Object> Task<T> spawn(Host host, boolean daemon, Simulation.Body<T> body) {
        String name = host.name();
        Task<T> task = host.spawn(name, () -> {
            try {
                return body.run(host);
            } catch (Throwable thrown) {
                if (!scheduler.isCurrentThreadKilled()) {
                    failed(name, thrown);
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

    // A daemon that is being stopped may end with any exception, but a failed assertion still counts.
    private void failed(String name, Throwable thrown) {
        if (failure == null && (!stopping || thrown instanceof AssertionError)) {
            failure = report(name + " threw " + thrown, "", thrown);
            scheduler.wakeOutside();
        }
    }

    void run() {
        long deadline = deadlineAfter(timeLimit);
        while (unfinished > 0) {
            throwIfFailed();
            if (scheduler.timeline.now() >= deadline) {
                throw stalled("the bodies did not finish");
            }
            scheduler.driveUntil(deadline);
        }
        throwIfFailed();
        stop(scheduler::interruptAll);
        stop(() -> scheduler.kill(null));
        throwIfFailed();
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = deadlineAfter(timeLimit);
        while (!condition.getAsBoolean()) {
            if (scheduler.timeline.now() >= deadline || !step()) {
                throw stalled("the condition did not come true");
            }
        }
    }

    boolean step() {
        boolean stepped = scheduler.step();
        throwIfFailed();
        return stepped;
    }

    void advance(Duration duration) {
        long deadline = deadlineAfter(duration);
        do {
            scheduler.driveUntil(deadline);
            throwIfFailed();
        } while (scheduler.timeline.now() < deadline);
    }

    void killAll() {
        if (!scheduler.isStuck()) {
            stop(() -> scheduler.kill(null));
        }
    }

    private void stop(Runnable request) {
        stopping = true;
        try {
            request.run();
            long deadline = deadlineAfter(GRACE);
            while (scheduler.hasThreads() && scheduler.timeline.now() < deadline) {
                scheduler.driveUntil(deadline);
            }
        } finally {
            stopping = false;
        }
    }

    private long deadlineAfter(Duration duration) {
        return Math.min(scheduler.timeline.after(TimeUnit.NANOSECONDS.convert(duration)), Timeline.NEVER - 1);
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    private SimulationException stalled(String what) {
        String why = scheduler.timeline.nextDue() == Timeline.NEVER
                ? "deadlock: " + what + ", and nothing more can happen"
                : "deadlock or livelock: " + what + " within " + timeLimit + " of virtual time";
        return report(why, scheduler.describeWaits(), null);
    }

    private SimulationException report(String what, String details, @Nullable Throwable cause) {
        return new SimulationException(
                what + details + "\nat " + scheduler.timeline.now() + " ns of virtual time; seed " + seed
                        + " runs it again",
                cause);
    }
}
