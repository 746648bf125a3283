package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Clock;
import dev.verbatim.verbs.provider.HostRuntime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A host as the scheduler knows it: its clock, what has reached it, and the threads that idle until something does. */
public final class Activity {
    // A real idle always returns, so a loop that watches plain memory works there. Waking after 1, 2, 4... ms of quiet
    // keeps it working here, at a cost that is only logarithmic in the wait.
    private static final long FIRST_SLICE_NANOS = 1_000_000;

    final String host;

    public final Clock clock;

    /** What the host's programs see of it. */
    public @Nullable HostRuntime runtime;

    /** Whether the host's process has ended, so that none of its threads runs again. */
    boolean down;

    /** Until when all its threads stand still. */
    long stillUntilNanos;

    private final Scheduler scheduler;
    private final @Nullable Activity parent;
    private final List<SimThread> idlers = new ArrayList<>();
    private long arrivals;

    Activity(Scheduler scheduler, @Nullable Activity parent, String host) {
        this.host = host;
        this.scheduler = scheduler;
        this.parent = parent;
        this.clock = new Clock(scheduler.timeline);
    }

    public static Activity ofNewHost(Scheduler scheduler, String host) {
        return new Activity(scheduler, scheduler.anyHost, host);
    }

    public boolean isDown() {
        return down;
    }

    public long arrivals() {
        return arrivals;
    }

    /** Notes that the host's memory, queues or events have changed. */
    public void arrived() {
        arrivals++;
        while (!idlers.isEmpty()) {
            scheduler.wake(idlers.removeLast());
        }
        if (parent != null) {
            parent.arrived();
        }
    }

    public long nanoTime() {
        scheduler.enter();
        try {
            return clock.now();
        } finally {
            scheduler.exit();
        }
    }

    public void sleep(long deadlineNanos) {
        scheduler.run(() -> scheduler.block(clock.dueAt(deadlineNanos), "the end of a sleep"));
    }

    public void idle(long deadlineNanos) {
        scheduler.enter();
        try {
            SimThread thread = scheduler.current();
            (thread.home == null ? scheduler.anyHost : thread.home).idle(thread, clock.dueAt(deadlineNanos));
        } finally {
            scheduler.exit();
        }
    }

    private void idle(SimThread thread, long deadlineNanos) {
        if (thread.arrivalsSeen == arrivals) {
            long slice = Math.clamp(2 * thread.idleSliceNanos, FIRST_SLICE_NANOS, scheduler.longestIdleNanos());
            thread.idleSliceNanos = slice;
            idlers.add(thread);
            try {
                scheduler.block(Math.min(deadlineNanos, scheduler.timeline.after(slice)), "anything to arrive");
            } finally {
                idlers.remove(thread);
            }
        }
        if (thread.arrivalsSeen != arrivals) {
            thread.arrivalsSeen = arrivals;
            thread.idleSliceNanos = 0;
        }
    }
}
