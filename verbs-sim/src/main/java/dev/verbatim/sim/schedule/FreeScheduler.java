package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.time.Timeline;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler behind {@code Verbs.open()}: ordinary threads share one lock, and whichever posts, polls or waits fires
 * the events.
 *
 * <p>Virtual time is paid for with real time, in small instalments, because a thread that the simulator has not met yet
 * may be about to answer. Real time that the program spends on other things is owed in the same way: the simulation
 * catches up at the next call. With that turned off, real time only ever delays a step and never chooses one, so a single
 * thread sees the same run each time.
 */
public final class FreeScheduler extends Scheduler {
    private static final long NANOS_PER_CALL = 1000;
    private static final long INSTALMENT_NANOS = 2_000_000;
    private static final long MAX_CREDIT_NANOS = 2 * INSTALMENT_NANOS;

    /** The machine outlives many tests, so its faults are drawn afresh this often. */
    private static final long FAULT_ROUND_NANOS = 10_000_000_000L;

    private final class Waiter extends SimThread {
        final Condition turn = lock.newCondition();
        final Event deadline = Event.of(() -> wake(this));
        boolean woken;

        /** Its neighbours among the blocked. */
        @Nullable
        Waiter earlier;

        @Nullable
        Waiter later;

        Waiter() {
            super(Thread.currentThread().getName(), null);
        }
    }

    private final ReentrantLock lock = new ReentrantLock();

    @SuppressWarnings("ThreadLocalUsage") // Each scheduler has its own view of a thread.
    private final ThreadLocal<Waiter> waiters = ThreadLocal.withInitial(Waiter::new);

    private final long seed;
    private final boolean keepsUp;
    private long faultRound;
    private long creditNanos;
    private long creditedUntil = System.nanoTime();
    private long announcedCount;

    /** The thread that blocked last. It alone of the blocked fires events, so the others cost nothing. */
    private @Nullable Waiter timekeeper;

    /** Creates one without faults or hazard checks, whose clock does not keep up with real time. */
    public FreeScheduler(long seed) {
        this(Conditions.calm(seed), false);
    }

    public FreeScheduler(Conditions conditions, boolean keepsUp) {
        super(conditions);
        this.seed = conditions.schedule().seed();
        this.keepsUp = keepsUp;
    }

    @Override
    public void enter() {
        lock.lock();
        if (keepsUp && lock.getHoldCount() == 1) {
            catchUp();
        }
    }

    private void catchUp() {
        long realNow = System.nanoTime();
        creditNanos += realNow - creditedUntil;
        creditedUntil = realNow;
        if (creditNanos > MAX_CREDIT_NANOS) {
            long until = timeline.after(creditNanos - MAX_CREDIT_NANOS);
            creditNanos = MAX_CREDIT_NANOS;
            // Busy queue pairs take longer to simulate than they claim to, so the time spent here is not owed again.
            while (timeline.nextDue() <= until) {
                timeline.fireNext();
            }
            timeline.skipTo(until);
            creditedUntil = System.nanoTime();
        }
    }

    @Override
    public void exit() {
        announceNewEvents();
        lock.unlock();
    }

    // The thread that posted may never call again, and then a waiting one has to fire its events.
    private void announceNewEvents() {
        if (announcedCount != timeline.scheduledCount()) {
            announcedCount = timeline.scheduledCount();
            if (timekeeper != null) {
                timekeeper.turn.signal();
            }
        }
    }

    @Override
    public boolean isConcurrent() {
        return true;
    }

    @Override
    SimThread current() {
        return waiters.get();
    }

    @Override
    long longestIdleNanos() {
        return INSTALMENT_NANOS;
    }

    @Override
    public void schedulingPoint(Activity host) {
        boolean interrupted = Thread.interrupted();
        enter();
        try {
            hazardReporter.throwIfRaised();
            long until = timeline.after(NANOS_PER_CALL + pauseNanos(host));
            while (timeline.now() < until) {
                interrupted |= !advanceTowards(until);
            }
        } finally {
            exit();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private long pauseNanos(Activity host) {
        if (faults.isArmed() && faultRound != timeline.now() / FAULT_ROUND_NANOS) {
            faultRound = timeline.now() / FAULT_ROUND_NANOS;
            faults.arm(Injector.mix(seed) + faultRound, null);
        }
        return faults.strike(Fault.THREAD_PAUSE, host.host);
    }

    @Override
    void block(long deadlineNanos, String waitingFor) {
        Waiter self = waiters.get();
        self.woken = false;
        hazardReporter.throwIfRaised();
        if (timeline.now() >= deadlineNanos) {
            return;
        }
        timeline.schedule(self.deadline, deadlineNanos);
        join(self);
        try {
            while (!self.woken) {
                if (Thread.interrupted() || !(self.later == null ? advanceTowards(Timeline.NEVER) : sleep(self))) {
                    Thread.currentThread().interrupt();
                    return;
                }
            }
        } finally {
            timeline.cancel(self.deadline);
            leave(self);
        }
    }

    private void join(Waiter self) {
        self.earlier = timekeeper;
        if (timekeeper != null) {
            timekeeper.later = self;
        }
        timekeeper = self;
    }

    private void leave(Waiter self) {
        if (self.earlier != null) {
            self.earlier.later = self.later;
        }
        if (self.later != null) {
            self.later.earlier = self.earlier;
        } else {
            timekeeper = self.earlier;
            if (timekeeper != null) {
                timekeeper.turn.signal();
            }
        }
        self.earlier = null;
        self.later = null;
    }

    /** Waits for a signal, and returns false if interrupted. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private static boolean sleep(Waiter self) {
        try {
            self.turn.await();
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    /** Fires an event, reaches the limit or waits a little. Returns false if interrupted. */
    @SuppressWarnings("WaitNotInLoop") // Both callers loop.
    private boolean advanceTowards(long limitNanos) {
        long target = Math.min(limitNanos, timeline.nextDue());
        long price = target - timeline.now();
        if (price > creditNanos) {
            long realNow = System.nanoTime();
            creditNanos += realNow - creditedUntil;
            creditNanos = keepsUp ? creditNanos : Math.min(creditNanos, MAX_CREDIT_NANOS);
            creditedUntil = realNow;
        }
        try {
            if (target == Timeline.NEVER) {
                return sleep(waiters.get());
            } else if (price <= creditNanos) {
                creditNanos -= price;
                timeline.skipTo(target);
                if (timeline.nextDue() == target) {
                    timeline.fireNext();
                }
            } else {
                timeline.skipTo(timeline.now() + creditNanos);
                creditNanos = 0;
                announceNewEvents();
                var _ = waiters.get().turn.awaitNanos(Math.min(target - timeline.now(), INSTALMENT_NANOS));
            }
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    @Override
    void wake(SimThread thread) {
        if (thread instanceof Waiter waiter) {
            waiter.woken = true;
            waiter.turn.signal();
        }
    }

    @Override
    public Runnable startThread(Activity home, String name, Runnable body) {
        return Thread.ofPlatform().name(name).start(body)::interrupt;
    }

    @Override
    public Lock newLock(Activity home) {
        return new ReentrantLock();
    }

    @Override
    public boolean tryRunOn(Thread thread, Runnable action) {
        return false;
    }
}
