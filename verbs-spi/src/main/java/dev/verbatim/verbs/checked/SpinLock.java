package dev.verbatim.verbs.checked;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A reentrant lock for short calls that seldom meet. Its holder wakes nobody, and is noted by number rather than by
 * reference, so a use costs one atomic instruction and none of the collector's barriers. A waiter spins briefly, and
 * then sleeps between tries, since the holder may be in a system call or need this very processor.
 */
class SpinLock {
    /** No thread has this id. */
    static final long NOBODY = 0;

    private static final int SPINS = 200;
    private static final long SLEEP_NANOS = 20_000;
    private static final VarHandle HOLDER;

    static {
        try {
            HOLDER = MethodHandles.lookup().findVarHandle(SpinLock.class, "holder", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private volatile long holder;
    private int reentries;

    /** Takes the lock for the calling thread, whose id is given. An interrupt does not end the wait, and stays set. */
    final void lock(long threadId) {
        if (!HOLDER.compareAndSet(this, NOBODY, threadId)) {
            lockHeld(threadId);
        }
    }

    /** Only the holder may call this. */
    final void unlock() {
        if (reentries == 0) {
            HOLDER.setRelease(this, NOBODY);
        } else {
            reentries--;
        }
    }

    private void lockHeld(long threadId) {
        if (holder == threadId) {
            reentries++;
            return;
        }
        boolean interrupted = false;
        while (!spinFor(threadId)) {
            // An interrupted thread would not sleep.
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(this, SLEEP_NANOS);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean spinFor(long threadId) {
        for (int spin = 0; spin < SPINS; spin++) {
            if (holder == NOBODY && HOLDER.compareAndSet(this, NOBODY, threadId)) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }
}
