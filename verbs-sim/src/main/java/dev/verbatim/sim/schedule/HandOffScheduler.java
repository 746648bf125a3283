package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.inspect.CallSite;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The deterministic scheduler: exactly one thread holds the baton. A thread that waits fires events itself until one of
 * them resumes a thread, so a wait that ends in the same thread costs no switch. With no threads started, this is just
 * the caller stepping the timeline.
 */
@SuppressWarnings("ReferenceEquality") // Runners and threads have identity.
public final class HandOffScheduler extends Scheduler {
    private static final long WAKE_NANOS = 50;
    private static final int WAKE_SPREAD_NANOS = 256;
    private static final int CALLS_PER_TURN = 64;
    private static final long FIRST_SPIN_PAUSE_NANOS = 256;
    private static final int MAX_SPIN_DOUBLINGS = 12;

    private final Runner outside = new Runner("the test's thread", null, this::due);
    private final Set<Runner> runners = new LinkedHashSet<>();
    private final Watchdog watchdog = new Watchdog(Duration.ofSeconds(1));
    private final long timeLimitNanos;
    private final Supervisor supervisor;
    private Runner holder = outside;
    private @Nullable Runner next;
    private int started;
    private boolean killingAll;
    private boolean inAction;
    private @Nullable Thread ending;

    /** Learns of failures, and throws them at the thread that drives the simulation. */
    public interface Supervisor {
        void onUncaught(String host, Throwable thrown);

        void throwIfFailed();

        RuntimeException timeLimitPassed(String what);
    }

    public HandOffScheduler(Conditions conditions, long timeLimitNanos, Supervisor supervisor) {
        super(conditions);
        this.timeLimitNanos = timeLimitNanos;
        this.supervisor = supervisor;
    }

    @Override
    public void enter() {
        // Holding the baton is what excludes other threads.
    }

    @Override
    public void exit() {}

    @Override
    public boolean isConcurrent() {
        return false;
    }

    @Override
    Runner current() {
        if (holder == outside) {
            if (outside.thread != Thread.currentThread()) {
                outside.thread = Thread.currentThread();
            }
        } else if (holder.thread != Thread.currentThread()) {
            watchdog.ensureNotTripped();
            throw new IllegalStateException("a thread that the simulation did not start is using it; use Host.spawn");
        }
        return holder;
    }

    @Override
    long longestIdleNanos() {
        return Timeline.NEVER / 4;
    }

    /** Lets time pass for a thread that polls without ever waiting, in pauses that grow as long as it keeps on. */
    @Override
    public void schedulingPoint(String host) {
        if (inAction) {
            return;
        }
        if (faults.isArmed() && !holder.killed) {
            standStill(faults.strike(Fault.THREAD_PAUSE, host));
        }
        if (holder != outside && ++current().callsWithoutWaiting >= CALLS_PER_TURN) {
            Runner self = holder;
            int spins = Math.min(self.spins + 1, MAX_SPIN_DOUBLINGS);
            block(timeline.after(FIRST_SPIN_PAUSE_NANOS << spins), "nothing: it polls without idling");
            self.spins = spins;
        }
    }

    /** Runs a program's code inside an event, where no other thread can be given a turn. */
    public void runWithoutWaiting(Runnable action) {
        inAction = true;
        try {
            action.run();
        } finally {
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
            pause(current(), end, "the end of a pause");
        }
    }

    @Override
    void block(long deadlineNanos, String waitingFor) {
        ensureMayWait();
        Runner self = current();
        if (self != outside) {
            pause(self, deadlineNanos, waitingFor);
            return;
        }
        long limit = timeline.after(timeLimitNanos);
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

    public void wakeOutside() {
        if (outside.waiting) {
            timeline.scheduleBy(outside.resume, timeline.now());
        }
    }

    /** Fires one event. If it resumes a thread, that runs until it next waits. */
    public boolean step() {
        Runner self = outsideCaller();
        if (!timeline.fireNext()) {
            return false;
        }
        if (next != null) {
            pause(self, timeline.now(), "the simulation");
        }
        return true;
    }

    private Runner outsideCaller() {
        ensureMayWait();
        if (current() != outside) {
            throw new IllegalStateException("a simulated thread cannot drive its simulation; use its Host to wait");
        }
        return outside;
    }

    private void pause(Runner self, long deadlineNanos, String waitingFor) {
        ensureAlive(self);
        self.waitingFor = waitingFor;
        self.callsWithoutWaiting = 0;
        self.spins = 0;
        self.waiting = true;
        timeline.schedule(self.resume, deadlineNanos);
        Runner successor = fireUntilOneIsDue();
        if (successor != self) {
            passBatonTo(successor);
            awaitBaton(self);
        }
        ensureAlive(self);
    }

    private static void ensureAlive(Runner runner) {
        if (runner.killed) {
            throw new ThreadKilled(runner.name);
        }
    }

    // The thread outside always has a deadline while it waits, so the timeline cannot run dry here.
    private Runner fireUntilOneIsDue() {
        while (next == null && timeline.fireNext()) {}
        Runner successor = next == null ? outside : next;
        next = null;
        return successor;
    }

    private void due(Runner runner) {
        runner.waiting = false;
        next = runner;
    }

    private void passBatonTo(Runner successor) {
        digest.add(timeline.now() ^ successor.name.hashCode());
        holder = successor;
        successor.baton.release();
    }

    private void awaitBaton(Runner self) {
        while (true) {
            if (self == outside) {
                watchdog.await(self.baton, () -> holder, timeline::scheduledCount);
            } else {
                self.baton.acquireUninterruptibly();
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
        while (ending != null && ending.isAlive()) {
            LockSupport.parkNanos(1);
        }
        ending = null;
    }

    @Override
    void wake(Strand strand) {
        if (strand instanceof Runner runner) {
            timeline.scheduleBy(
                    runner.resume, runner == outside ? timeline.now() : soon(WAKE_NANOS, WAKE_SPREAD_NANOS));
        }
    }

    @Override
    public Runnable startThread(Activity home, String name, Runnable body) {
        Runner runner = new Runner(name, home, this::due);
        runner.thread = Thread.ofVirtual().name(name).unstarted(() -> runToEnd(runner, home, body));
        runner.killed = killingAll || home.killed;
        runner.waiting = true;
        runners.add(runner);
        digest.add(++started);
        wake(runner);
        runner.thread.start();
        return () -> interrupt(runner);
    }

    private void runToEnd(Runner self, Activity home, Runnable body) {
        awaitBaton(self);
        try {
            body.run();
        } catch (Throwable thrown) {
            if (!self.killed) {
                supervisor.onUncaught(home.host, thrown);
            }
        }
        runners.remove(self);
        timeline.cancel(self.resume);
        if (runners.isEmpty()) {
            killingAll = false;
            wakeOutside();
        }
        Runner successor = outside;
        try {
            successor = fireUntilOneIsDue();
        } catch (RuntimeException | Error e) {
            supervisor.onUncaught(home.host, e);
        }
        ending = self.thread;
        passBatonTo(successor);
    }

    private void interrupt(Runner runner) {
        if (runners.contains(runner)) {
            runner.thread.interrupt();
            wakeUnlessRunning(runner);
        }
    }

    private void wakeUnlessRunning(Runner runner) {
        if (runner.waiting) {
            wake(runner);
        }
    }

    public void interruptAll() {
        List.copyOf(runners).forEach(this::interrupt);
    }

    /** Makes the threads of a host, or with null of all hosts, throw {@link ThreadKilled} from every wait. */
    public void kill(@Nullable Activity home) {
        if (home == null) {
            killingAll = hasThreads();
        } else {
            home.killed = true;
        }
        for (Runner runner : runners) {
            if (home == null || runner.home == home) {
                runner.killed = true;
                wakeUnlessRunning(runner);
            }
        }
    }

    public boolean hasThreads() {
        return !runners.isEmpty();
    }

    /** Throws {@link ThreadKilled} if the calling thread has been killed. */
    public void ensureCurrentThreadAlive() {
        ensureAlive(holder);
    }

    public boolean isCurrentThreadKilled() {
        return holder.killed;
    }

    /** Returns whether a thread has blocked outside the simulator, after which nothing more can run. */
    public boolean isStuck() {
        return watchdog.hasTripped();
    }

    public String describeWaits() {
        return runners.stream()
                .map(runner -> "\n  " + runner.name + " waits for " + runner.waitingFor + CallSite.of(runner.thread))
                .collect(Collectors.joining());
    }

    @Override
    public Lock newLock() {
        return new SimLock(this);
    }

    @Override
    public boolean tryRunOn(Thread thread, Runnable action) {
        Runner owner = Stream.concat(Stream.of(outside), runners.stream())
                .filter(runner -> runner.thread == thread && runner != holder)
                .findFirst()
                .orElse(null);
        if (owner == null) {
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
        owner.baton.release();
        done.acquireUninterruptibly();
        return true;
    }
}
