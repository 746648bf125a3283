package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Timeline;
import dev.verbatim.sim.trace.Digest;
import dev.verbatim.sim.trace.HazardReporter;
import dev.verbatim.sim.trace.TraceRecorder;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides which thread fires events, and when a waiting thread goes on. */
public abstract sealed class Scheduler permits HandOffScheduler, FreeScheduler {
    public final Timeline timeline = new Timeline();

    /** The seeded source of every choice that the simulator makes. */
    public final SplittableRandom random;

    public final Digest digest = new Digest();
    public final TraceRecorder recorder;
    public final Injector faults;
    public final HazardReporter hazardReporter;

    final Activity anyHost = new Activity(this, null, "");

    private final int jitterMask;

    Scheduler(Conditions conditions) {
        long seed = conditions.schedule().seed();
        this.random = new SplittableRandom(seed);
        this.jitterMask = conditions.schedule().jitter() ? -1 : 0;
        this.recorder = new TraceRecorder(timeline, conditions.traceEvents(), conditions.recordsLines());
        this.faults = new Injector(conditions, recorder);
        this.hazardReporter = new HazardReporter(conditions.hazardChecks());
    }

    /** Takes exclusive use of the simulator's state. Every call from a program is bracketed by this and {@link #exit}. */
    public abstract void enter();

    public abstract void exit();

    /** Returns whether a program's threads may read memory while an event writes it. */
    public abstract boolean isConcurrent();

    public abstract void schedulingPoint(Activity host);

    /** Starts a thread of a host, and returns an action that interrupts it. */
    public abstract Runnable startThread(Activity home, String name, Runnable body);

    public abstract Lock newLock(Activity home);

    /** Has another thread run an action, if that thread is waiting in this scheduler's care. */
    public abstract boolean tryRunOn(Thread thread, Runnable action);

    abstract SimThread current();

    /** Lets the simulation go on until the current thread is woken or the deadline passes. May return early. */
    abstract void block(long deadlineNanos, String waitingFor);

    abstract void wake(SimThread thread);

    abstract long longestIdleNanos();

    public final <T extends @Nullable Object> T call(Supplier<T> call) {
        enter();
        try {
            return call.get();
        } finally {
            exit();
        }
    }

    public final void run(Runnable action) {
        enter();
        try {
            action.run();
        } finally {
            exit();
        }
    }

    /** Returns a time that lies at least {@code leastNanos} ahead, plus a seeded part of a power-of-two spread. */
    public final long soon(long leastNanos, int spreadNanos) {
        return timeline.now() + leastNanos + (random.nextInt() & (spreadNanos - 1) & jitterMask);
    }
}
