package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Timeline;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A reentrant lock whose waits are scheduling points. As with the JDK's, a newcomer may overtake a waiter. */
@SuppressWarnings("ReferenceEquality") // Strands have identity.
final class SimLock implements Lock {
    private final Scheduler scheduler;
    private final List<Strand> contenders = new ArrayList<>();
    private @Nullable Strand owner;
    private int holds;

    // The holds that a wait could not take back, because it threw the simulation's failure.
    private int lostHolds;
    private @Nullable Strand loser;

    SimLock(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void lock() {
        while (!tryLock()) {
            contend(Timeline.NEVER);
        }
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        lockBy(Timeline.NEVER);
    }

    @Override
    public boolean tryLock() {
        Strand self = scheduler.current();
        if (owner != null && owner != self) {
            scheduler.schedulingPoint(self.home == null ? "" : self.home.host);
            return false;
        }
        owner = self;
        holds++;
        return true;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return lockBy(scheduler.timeline.after(unit.toNanos(time)));
    }

    private boolean lockBy(long deadlineNanos) throws InterruptedException {
        while (true) {
            throwIfInterrupted();
            if (tryLock()) {
                return true;
            }
            // The failed try was a scheduling point.
            throwIfInterrupted();
            if (scheduler.timeline.now() >= deadlineNanos) {
                return false;
            }
            contend(deadlineNanos);
        }
    }

    private void contend(long deadlineNanos) {
        if (owner != null) {
            waitIn(contenders, deadlineNanos, "a lock that " + owner.name + " holds");
        }
    }

    /** Returns whether the strand was taken off the list, rather than woken by something else. */
    private boolean waitIn(List<Strand> list, long deadlineNanos, String waitingFor) {
        Strand self = scheduler.current();
        list.add(self);
        try {
            scheduler.block(deadlineNanos, waitingFor);
            return !list.contains(self);
        } finally {
            list.remove(self);
        }
    }

    @Override
    public void unlock() {
        // A killed thread unwinds through the unlock of a lock that its wait could not take back.
        if (owner != scheduler.current() && scheduler.current() instanceof Runner runner && runner.killed) {
            return;
        }
        if (owner != scheduler.current() && loser == scheduler.current() && lostHolds > 0) {
            lostHolds--;
            return;
        }
        release(1);
    }

    private void release(int count) {
        requireOwner();
        holds -= count;
        if (holds == 0) {
            owner = null;
            wakeAll(contenders);
        }
    }

    private void requireOwner() {
        if (owner != scheduler.current()) {
            throw new IllegalMonitorStateException("this thread does not hold the lock");
        }
    }

    private void wakeAll(List<Strand> list) {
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
        private final List<Strand> waiters = new ArrayList<>();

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
            long deadline = scheduler.timeline.after(nanos);
            if (!awaitBy(deadline)) {
                throwIfInterrupted();
            }
            return deadline - scheduler.timeline.now();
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
