package dev.verbatim.verbs.provider;

import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.concurrent.locks.Lock;
import java.util.random.RandomGenerator;

/** A machine's time, threads, names and memory. No lock of the checked layer is held during a call that may wait. */
public interface HostRuntime {
    /** Returns a time that is never negative and never goes back. */
    long nanoTime();

    /** Gives way, at most until the deadline or an interrupt. It may return early. */
    void idle(long deadlineNanos);

    /** Ends the current or next {@link #idle} of each thread. */
    void wakeIdlers();

    /** Sleeps until the deadline or an interrupt, whose flag it leaves set. It may return early. */
    void sleep(long deadlineNanos);

    /** Called before each call that a peer could notice, and for {@code Host.yieldPoint}. Other threads may run here. */
    void schedulingPoint();

    /** Returns a generator that any thread may use. */
    RandomGenerator random();

    /** Starts a thread, and returns an action that interrupts it. */
    Runnable startThread(String name, Runnable body);

    /** Creates a reentrant lock with conditions. */
    Lock newLock();

    /** Resolves a host name that is not an IP literal, or throws {@code NOT_FOUND}. */
    InetAddress resolve(String name);

    /** Opens a shared arena. */
    Arena openArena();

    /** Returns whether views should be fresh objects, so that each stale use is caught. */
    boolean checksHazards();
}
