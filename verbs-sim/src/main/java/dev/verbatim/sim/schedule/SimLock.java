package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Clock;
import dev.verbatim.sim.time.Timeline;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A reentrant lock that is a scheduling point. As with the JDK's, a newcomer may overtake a waiter. */
@SuppressWarnings("ReferenceEquality") // Threads have identity.
final class SimLock implements Lock {
    /** How many waiters race for a free lock. Waking all at each release would take quadratic time. */
    private static final int RACERS = 16;

    private final HandOffScheduler scheduler;
    private final Activity home;
    private final Clock clock;
    private final boolean pauses;
    private final SequencedSet<HandOffThread> contenders = new LinkedHashSet<>();
    private @Nullable HandOffThread owner;
    private int holds;

    // The holds that a wait could not take back, because it threw the simulation's failure.
    private int lostHolds;
    private @Nullable HandOffThread loser;

    SimLock(HandOffScheduler scheduler, Activity home, boolean pauses) {
        this.scheduler = scheduler;
        this.home = home;
        this.clock = home.clock;
        this.pauses = pauses;
    }

    /** Returns whether a crash may have left its waiters with nobody to wake them. */
    boolean isOrphaned() {
        return home.down || (owner == null ? !contenders.isEmpty() : owner.frozen);
    }

    /** Returns the thread that a waiter cannot get past, if it waits for the lock itself and without a deadline. */
    @Nullable
    HandOffThread blockerOf(HandOffThread waiter) {
        return contenders.contains(waiter) && !waiter.resume.isScheduled() ? owner : null;
    }

    private void schedulingPoint() {
        if (pauses) {
            Activity own = scheduler.current().home;
            scheduler.lockPoint(own == null ? home : own);
        }
    }

    @Override
    public void lock() {
        schedulingPoint();
        while (!take()) {
            contend(Timeline.NEVER);
        }
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        lockBy(Timeline.NEVER);
    }

    @Override
    public boolean tryLock() {
        schedulingPoint();
        boolean taken = take();
        if (!taken) {
            // Polling a lock is polling.
            scheduler.schedulingPoint(home);
        }
        return taken;
    }

    private boolean take() {
        HandOffThread self = scheduler.current();
        if (owner != self) {
            if (owner != null && !owner.frozen) {
                return false;
            }
            owner = self;
            holds = 0;
        }
        holds++;
        return true;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return lockBy(clock.after(unit.toNanos(time)));
    }

    private boolean lockBy(long deadlineNanos) throws InterruptedException {
        try {
            return raceBy(deadlineNanos);
        } finally {
            // It may have been woken to take the lock, and been interrupted instead.
            wakeRacers();
        }
    }

    private boolean raceBy(long deadlineNanos) throws InterruptedException {
        while (true) {
            throwIfInterrupted();
            if (tryLock()) {
                return true;
            }
            // The failed try was a scheduling point.
            throwIfInterrupted();
            if (clock.now() >= deadlineNanos) {
                return false;
            }
            contend(deadlineNanos);
        }
    }

    private void contend(long deadlineNanos) {
        if (owner != null && !owner.frozen) {
            waitIn(contenders, deadlineNanos, "a lock that " + owner.label() + " holds");
        }
    }

    /** Returns whether the thread was taken off the list, rather than woken by something else. */
    private boolean waitIn(SequencedSet<HandOffThread> list, long deadlineNanos, String waitingFor) {
        HandOffThread self = scheduler.current();
        list.add(self);
        self.awaited = this;
        try {
            scheduler.block(clock.dueAt(deadlineNanos), waitingFor);
            return !list.contains(self);
        } finally {
            self.awaited = null;
            list.remove(self);
        }
    }

    @Override
    public void unlock() {
        HandOffThread self = scheduler.current();
        // A killed thread unwinds through the unlock of a lock that its wait could not take back.
        if (owner != self && self.killed) {
            return;
        }
        if (owner != self && loser == self && lostHolds > 0) {
            lostHolds--;
            return;
        }
        requireOwner();
        // Once while the others find the lock taken, and once before whatever it no longer protects.
        try {
            schedulingPoint();
        } finally {
            if (owner == self) {
                release(1);
            }
        }
        schedulingPoint();
    }

    private void release(int count) {
        requireOwner();
        holds -= count;
        if (holds == 0) {
            owner = null;
            wakeRacers();
        }
    }

    private void requireOwner() {
        if (owner != scheduler.current()) {
            throw new IllegalMonitorStateException("this thread does not hold the lock");
        }
    }

    private void wakeRacers() {
        for (int woken = 0; woken < RACERS && owner == null && !contenders.isEmpty(); ) {
            HandOffThread waiter = contenders.removeFirst();
            woken += waiter.frozen ? 0 : 1;
            scheduler.wake(waiter);
        }
    }

    private void wakeAll(SequencedSet<HandOffThread> list) {
        while (!list.isEmpty()) {
            scheduler.wake(list.removeFirst());
        }
    }

    private static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    @Override
    public Condition newCondition() {
        return new SimCondition();
    }

    @SuppressWarnings("WaitNotInLoop") // This is the condition itself; its callers loop.
    private final class SimCondition implements Condition {
        private final SequencedSet<HandOffThread> waiters = new LinkedHashSet<>();

        private boolean awaitBy(long deadlineNanos) {
            int held = holds;
            release(held);
            try {
                boolean signalled = waitIn(waiters, deadlineNanos, "a condition");
                lock();
                holds = held;
                return signalled;
            } catch (RuntimeException e) {
                loser = scheduler.current();
                lostHolds = held;
                throw e;
            }
        }

        @Override
        public void await() throws InterruptedException {
            var _ = awaitNanos(Timeline.NEVER);
        }

        @Override
        public void awaitUninterruptibly() {
            awaitBy(Timeline.NEVER);
        }

        @Override
        public long awaitNanos(long nanos) throws InterruptedException {
            throwIfInterrupted();
            long deadline = clock.after(nanos);
            if (!awaitBy(deadline)) {
                throwIfInterrupted();
            }
            return deadline - clock.now();
        }

        @Override
        public boolean await(long time, TimeUnit unit) throws InterruptedException {
            return awaitNanos(unit.toNanos(time)) > 0;
        }

        @Override
        public boolean awaitUntil(Date deadline) {
            throw new UnsupportedOperationException("a simulation has no calendar; use awaitNanos");
        }

        @Override
        public void signal() {
            requireOwner();
            while (!waiters.isEmpty() && waiters.getFirst().frozen) {
                waiters.removeFirst();
            }
            if (!waiters.isEmpty()) {
                scheduler.wake(waiters.removeFirst());
            }
        }

        @Override
        public void signalAll() {
            requireOwner();
            wakeAll(waiters);
        }
    }
}
