package dev.verbatim.sim.schedule;

import dev.verbatim.sim.door.Agent;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.time.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The deterministic scheduler: exactly one thread holds the turn. A thread that waits fires events itself until one of
 * them resumes a thread, so a wait that ends in the same thread costs no switch. With no threads started, this is just
 * the caller stepping the timeline.
 */
@SuppressWarnings("ReferenceEquality") // Threads have identity.
public final class HandOffScheduler extends Scheduler {
    private static final long WAKE_NANOS = 50;
    private static final int WAKE_SPREAD_NANOS = 256;
    private static final long FIRST_SPIN_PAUSE_NANOS = 256;
    private static final int MAX_SPIN_DOUBLINGS = 12;
    private static final int EVENTS_PER_CHECK = 1024;

    // Threads that keep each other busy would take hours to use up a virtual minute.
    private static final long MOST_EVENTS_TO_STOP = 2_000_000;

    // Locks count for little work, as honest loops take millions.
    private static final int WORK_OF_A_CALL = 256;
    private static final int WORK_OF_A_LOCK = 1;

    public final HandOffThreads threads = new HandOffThreads(this);

    final HandOffThread outside = new HandOffThread("the test's thread", null, this::due);

    private final Watchdog watchdog = new Watchdog(Duration.ofSeconds(1));
    private final long timeLimitNanos;
    final Supervisor supervisor;
    private final Agent.@Nullable Witness witness;
    private HandOffThread holder = outside;
    private @Nullable HandOffThread next;
    private int started;
    private long events;
    private long stopAtEvent = Long.MAX_VALUE;

    private boolean inAction;
    private boolean stopping;
    private boolean settling;
    private @Nullable Thread ending;

    /** Learns of failures, and throws them at the thread that drives the simulation. */
    public interface Supervisor {
        /** Returns the action to run if the program takes the failure itself. */
        Runnable onEnding(Ending ending);

        /** Called as the thread outside starts to wait on a host. */
        void onWait();

        /** Called every thousand events or so. */
        void onProgress(long events);

        void warn(String warning);

        void throwIfFailed();

        RuntimeException timeLimitPassed(String what);
    }

    public HandOffScheduler(Conditions conditions, long timeLimitNanos, Supervisor supervisor) {
        super(conditions);
        this.timeLimitNanos = timeLimitNanos;
        this.supervisor = supervisor;
        this.witness = Agent.INSTALLED == null
                ? null
                : Agent.INSTALLED.follow(conditions.schedule().seed());
        outside.follower = witness == null ? Agent.Follower.NONE : witness.guest();
        outside.follower.resume(Thread.currentThread());
    }

    Agent.Follower follow(HandOffThread simThread, Activity home) {
        return witness == null ? Agent.Follower.NONE : witness.follow(new ThreadDoor(this, simThread, home));
    }

    /** Describes the latest races that the agent has seen. */
    public List<String> races() {
        return witness == null ? List.of() : witness.remarks();
    }

    /** Returns whether the agent has seen code run for the first time in this JVM. */
    public boolean ranNewCode() {
        return witness != null && witness.ranNewCode();
    }

    @Override
    public void enter() {
        // Holding the turn is what excludes other threads.
    }

    @Override
    public void exit() {}

    @Override
    public boolean isConcurrent() {
        return false;
    }

    @Override
    HandOffThread current() {
        if (holder == outside) {
            if (outside.javaThread != Thread.currentThread()) {
                outside.javaThread = Thread.currentThread();
            }
        } else if (holder.javaThread != Thread.currentThread()) {
            watchdog.ensureNotTripped();
            throw new IllegalStateException(
                    "a thread that the simulation did not start is using it" + Watchdog.advise("use Host.spawn"));
        }
        return holder;
    }

    @Override
    long longestIdleNanos() {
        return Timeline.NEVER / 4;
    }

    @Override
    public void schedulingPoint(Activity host) {
        schedulingPoint(host, WORK_OF_A_CALL);
    }

    void lockPoint(Activity host) {
        schedulingPoint(host, WORK_OF_A_LOCK);
    }

    /** Lets time pass for a thread that polls without ever waiting, in pauses that grow as long as it keeps on. */
    private void schedulingPoint(Activity host, int work) {
        if (inAction) {
            return;
        }
        if (faults.isArmed() && !holder.killed) {
            standStill(faults.strike(Fault.THREAD_PAUSE, host.host));
            long hostPauseNanos = faults.strike(Fault.HOST_PAUSE, host.host);
            if (hostPauseNanos > 0) {
                pauseHost(host, hostPauseNanos);
                standStill(hostPauseNanos);
            }
        }
        if (holder != outside && current().spend(work)) {
            ensureAlive(holder);
            giveWay(holder, "nothing: it polls without idling");
            ensureAlive(holder);
        }
    }

    void giveWay(HandOffThread self, String why) {
        int spins = Math.min(self.spins + 1, MAX_SPIN_DOUBLINGS);
        yieldTurn(self, timeline.after(FIRST_SPIN_PAUSE_NANOS << spins), why);
        self.spins = spins;
    }

    /** Gives none of a host's threads a turn for a while. */
    public void pauseHost(Activity host, long nanos) {
        host.stillUntilNanos = Math.max(host.stillUntilNanos, timeline.after(nanos));
    }

    /** Makes a thread give way that has just paused or crashed its own host. */
    public void heedOwnHost() {
        Activity home = holder.home;
        if (!inAction && home != null && (holder.frozen || home.stillUntilNanos > timeline.now())) {
            pause(current(), timeline.now(), "its host");
        }
    }

    /** Runs a program's code inside an event, where no other thread can be given a turn. */
    public void runWithoutWaiting(Runnable action) {
        inAction = true;
        outside.follower.resume(Thread.currentThread());
        try {
            action.run();
        } finally {
            var _ = outside.follower.suspend();
            inAction = false;
        }
    }

    private void ensureMayWait() {
        if (inAction) {
            throw new IllegalStateException("a scheduled action cannot wait or drive the simulation; spawn a body");
        }
    }

    private void standStill(long nanos) {
        long end = timeline.after(nanos);
        while (timeline.now() < end) {
            pause(current(), end, HandOffThread.END_OF_PAUSE);
        }
    }

    @Override
    void block(long deadlineNanos, String waitingFor) {
        ensureMayWait();
        HandOffThread self = current();
        if (self != outside) {
            pause(self, deadlineNanos, waitingFor);
            return;
        }
        long limit = timeline.after(timeLimitNanos);
        supervisor.onWait();
        supervisor.throwIfFailed();
        pause(self, Math.min(deadlineNanos, limit), waitingFor);
        supervisor.throwIfFailed();
        if (deadlineNanos > limit && timeline.now() >= limit) {
            throw supervisor.timeLimitPassed(self.name + " waited for " + waitingFor);
        }
    }

    /** Runs the simulation until the deadline, or until {@link #wakeOutside()}. */
    public void driveUntil(long deadlineNanos) {
        pause(outsideCaller(), deadlineNanos, "the simulation");
    }

    /** Runs the simulation until no thread can run, the time has passed, or it is told to give up. */
    public void driveThreads(Duration time, BooleanSupplier giveUp) {
        long deadline = timeline.after(time.toNanos());
        stopAtEvent = events + MOST_EVENTS_TO_STOP;
        stopping = witness != null;
        try {
            while (threads.anyCanRun() && timeline.now() < deadline && events < stopAtEvent && !giveUp.getAsBoolean()) {
                driveUntil(deadline);
            }
        } finally {
            stopAtEvent = Long.MAX_VALUE;
            stopping = false;
        }
    }

    /** Returns whether the thread outside wants to hear of each thread's end, since adopted ones may outlast the rest. */
    boolean isStopping() {
        return stopping;
    }

    /** Fires a few events one by one, for as long as a condition holds and they are due within a time. */
    public void stepWhile(Duration time, int mostEvents, BooleanSupplier condition) {
        long deadline = timeline.after(time.toNanos());
        for (int fired = 0; fired < mostEvents && timeline.nextDue() <= deadline && condition.getAsBoolean(); fired++) {
            var _ = step();
        }
    }

    public void wakeOutside() {
        if (outside.waiting) {
            timeline.scheduleBy(outside.resume, timeline.now());
        }
    }

    /** Fires one event. If it resumes a thread, that runs until it next waits. */
    public boolean step() {
        HandOffThread self = outsideCaller();
        var _ = self.follower.suspend();
        boolean fired = fireNext();
        if (next != null) {
            pause(self, timeline.now(), "the simulation");
        }
        self.follower.resume(self.javaThread);
        return fired;
    }

    private HandOffThread outsideCaller() {
        ensureMayWait();
        if (current() != outside) {
            throw new IllegalStateException("a simulated thread cannot drive its simulation; use its Host to wait");
        }
        return outside;
    }

    private void pause(HandOffThread self, long deadlineNanos, String waitingFor) {
        ensureAlive(self);
        yieldTurn(self, deadlineNanos, waitingFor);
        ensureAlive(self);
    }

    void yieldTurn(HandOffThread self, long deadlineNanos, Object waitingFor) {
        var _ = self.follower.suspend();
        self.waitingFor = waitingFor;
        if (self.closing) {
            stopIfNoLongerClosing(self);
        }
        if (self != outside && watchdog.isImpatient()) {
            wakeOutside();
        }
        self.workWithoutWaiting = 0;
        self.spins = 0;
        self.waiting = true;
        timeline.schedule(self.resume, deadlineNanos);
        HandOffThread successor = fireUntilOneIsDue();
        if (successor != self) {
            handOffTo(successor);
            awaitTurn(self);
        }
        assert holder == self : self.name + " runs during the turn of " + holder.name;
        if (self.askedWhetherClosing) {
            self.noteWhetherClosing();
        }
        self.follower.resume(self.javaThread);
    }

    private void stopIfNoLongerClosing(HandOffThread self) {
        self.noteWhetherClosing();
        if (!self.closing && settling && self != outside) {
            threads.freeze(self);
            if (!threads.anyCanRun()) {
                wakeOutside();
            }
        }
    }

    /** Runs an action that drives only the threads that are closing, and each only for as long as it is. */
    public void whileSettling(Runnable drive) {
        if (holder == outside && !inAction && !isStuck() && threads.freezeAllButClosers()) {
            settling = true;
            try {
                recorder.whilePaused(drive);
            } finally {
                settling = false;
            }
        }
    }

    private boolean fireNext() {
        if (++events % EVENTS_PER_CHECK == 0) {
            supervisor.onProgress(events);
            if (watchdog.isImpatient() || events >= stopAtEvent) {
                wakeOutside();
            }
        }
        if (holder == outside) {
            watchdog.noteEventOutside();
        }
        return timeline.fireNext();
    }

    /** Throws the failure that has been found since the thread outside last drove, if there is one. */
    public void throwIfFailed() {
        supervisor.throwIfFailed();
    }

    public long events() {
        return events;
    }

    /** Returns whether the thread outside was interrupted and the simulation has gone on regardless. */
    public boolean hasIgnoredInterrupt() {
        return watchdog.isImpatient() && Thread.currentThread().isInterrupted();
    }

    private static void ensureAlive(HandOffThread simThread) {
        if (simThread.killed) {
            throw new ThreadKilled(simThread.name);
        }
    }

    // The thread outside always has a deadline while it waits, so the timeline cannot run dry here.
    private HandOffThread fireUntilOneIsDue() {
        while (next == null && fireNext()) {}
        HandOffThread successor = next == null ? outside : next;
        next = null;
        return successor;
    }

    private void due(HandOffThread simThread) {
        Activity home = simThread.home;
        if (home != null && home.stillUntilNanos > timeline.now() && !simThread.killed) {
            timeline.schedule(simThread.resume, home.stillUntilNanos);
        } else if (!simThread.frozen) {
            simThread.waiting = false;
            simThread.woken = false;
            next = simThread;
        }
    }

    private void handOffTo(HandOffThread successor) {
        digest.add(timeline.now() ^ successor.name.hashCode());
        holder = successor;
        Runnable start = successor.start;
        if (start == null) {
            successor.turn.release();
        } else {
            // Its first step may be any override of run, so it is not started before it may take that.
            successor.start = null;
            successor.askedWhetherClosing = false;
            successor.follower.resume(successor.javaThread);
            start.run();
        }
    }

    private void awaitTurn(HandOffThread self) {
        while (true) {
            if (self == outside) {
                watchdog.await(self.turn, () -> holder, timeline::scheduledCount);
            } else {
                self.turn.acquireUninterruptibly();
            }
            awaitEndingThread();
            Runnable errand = self.errand;
            if (errand == null) {
                return;
            }
            self.errand = null;
            errand.run();
        }
    }

    // Single-owner queues ask whether their thread is alive, and the answer must not depend on real time.
    private void awaitEndingThread() {
        boolean interrupted = false;
        while (ending != null) {
            try {
                ending.join();
                ending = null;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    void wake(SimThread thread) {
        if (thread instanceof HandOffThread simThread) {
            simThread.woken = true;
            timeline.scheduleBy(
                    simThread.resume, simThread == outside ? timeline.now() : soon(WAKE_NANOS, WAKE_SPREAD_NANOS));
        }
    }

    @Override
    public Runnable startThread(Activity home, String name, Runnable body) {
        HandOffThread simThread = new HandOffThread(name, home, this::due);
        simThread.javaThread = Thread.ofVirtual().name(name).unstarted(() -> runToEnd(simThread, home, body));
        threads.add(simThread, home);
        digest.add(++started);
        unfollowed(simThread.javaThread::start);
        return () -> threads.interrupt(simThread);
    }

    void adopt(Activity home, Thread thread, Runnable start) {
        HandOffThread simThread = new HandOffThread(home.host + "/thread " + ++started, home, this::due);
        simThread.javaThread = thread;
        simThread.adopted = true;
        simThread.start = start;
        threads.add(simThread, home);
        digest.add(started);
    }

    /** Runs the simulator's own use of the JDK's threads, which the agent must not take for the program's. */
    private void unfollowed(Runnable action) {
        Agent.Follower caller = inAction ? outside.follower : holder.follower;
        boolean wasInProgram = caller.suspend();
        try {
            action.run();
        } finally {
            if (wasInProgram) {
                caller.resume(Thread.currentThread());
            }
        }
    }

    private void runToEnd(HandOffThread self, Activity home, Runnable body) {
        awaitTurn(self);
        self.askedWhetherClosing = false;
        self.follower.resume(self.javaThread);
        try {
            if (!home.down) {
                body.run();
            }
        } catch (Throwable thrown) {
            var _ = report(Ending.Kind.COMMAND, thrown);
        }
        end(self);
    }

    void end(HandOffThread self) {
        self.follower.end();
        threads.remove(self);
        timeline.cancel(self.resume);
        HandOffThread successor = outside;
        try {
            successor = fireUntilOneIsDue();
        } catch (RuntimeException | Error e) {
            var _ = supervisor.onEnding(Ending.of(self, Ending.Kind.COMMAND, e));
        }
        awaitEndingThread();
        ending = self.javaThread;
        handOffTo(successor);
    }

    /**
     * Tells the supervisor that the calling thread ends by an exception, unless it has been told.
     *
     * @return the action to run if the program takes the failure itself
     */
    public Runnable report(Ending.Kind kind, Throwable thrown) {
        if (holder.reported || holder.javaThread != Thread.currentThread()) {
            return () -> {};
        }
        holder.reported = true;
        return supervisor.onEnding(Ending.of(holder, kind, thrown));
    }

    /** Describes what the thread outside has thrown. */
    public Ending endingOutside(Throwable thrown) {
        return Ending.of(outside, Ending.Kind.BODY, thrown);
    }

    /** Throws {@link ThreadKilled} if the calling thread has been killed. */
    public void ensureCurrentThreadAlive() {
        ensureAlive(holder);
    }

    /** Returns whether a thread has blocked outside the simulator, after which nothing more can run. */
    public boolean isStuck() {
        return watchdog.hasTripped();
    }

    @Override
    public Lock newLock(Activity home) {
        return new SimLock(this, home, true);
    }

    /** Creates a lock at which no thread is ever paused. */
    public Lock newQuietLock(Activity home) {
        return new SimLock(this, home, false);
    }

    @Override
    public boolean tryRunOn(Thread thread, Runnable action) {
        HandOffThread owner = outside.javaThread == thread ? outside : threads.of(thread);
        if (owner == null || owner == holder) {
            return false;
        }
        Semaphore done = new Semaphore(0);
        owner.errand = () -> {
            try {
                action.run();
            } finally {
                done.release();
            }
        };
        unfollowed(() -> {
            owner.turn.release();
            done.acquireUninterruptibly();
        });
        return true;
    }
}
