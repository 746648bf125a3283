package dev.verbatim.agent.hooks;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One simulated thread, as the hooks see it. */
public abstract class Simulated {
    /** While this is above 0, as in a static initializer, the thread is a guest, and the JDK acts for it as usual. */
    public int unhooked;

    /** Whether it is a pool's worker that has no task. */
    public boolean idleWorker;

    /** What {@code ThreadLocalRandom} keeps for each thread. */
    public int probe;

    /** The collection or map that it is about to call, if any. */
    public @Nullable Object collection;

    // ---- Called by the thread itself

    /** Is an access to memory, at which the thread may be paused; {@code site} is negative in the JDK, where it may not. */
    public abstract void access(int site, int work);

    public abstract long nanoTime();

    /** Returns the state of its unseeded generators. */
    public abstract AtomicLong randomState();

    public abstract long nextLong();

    /** Returns the salt of the JDK's unmodifiable sets and maps. */
    public abstract long salt();

    public abstract void chooseHash(Object object);

    public abstract void park(@Nullable Object blocker, long nanos);

    public abstract void sleep(long nanos) throws InterruptedException;

    public abstract boolean join(Thread other, long nanos) throws InterruptedException;

    public abstract Object enter(Object monitor);

    public abstract Object exit(Object monitor);

    public abstract void await(Object monitor, long nanos) throws InterruptedException;

    /** Returns whether it has adopted the thread, which is then started later. */
    public abstract boolean start(Thread child);

    public abstract void unparkOutsider(Thread other);

    /** Notes that it has made a pool or a timer. */
    public abstract void own(Object pool);

    /** Returns its host's copy of a pool or a timer. */
    public abstract Object twin(Object pool);

    public abstract String hostName();

    /** Returns the address of a simulated host. */
    public abstract InetAddress resolve(String name) throws UnknownHostException;

    /** Fails the run for what cannot be simulated, unless only code that the agent leaves alone is asking. */
    public abstract void refuse(String what);

    public abstract void fail(Throwable thrown);

    public abstract void dieIfKilled();

    /** Returns whether the exception has been dealt with. */
    public abstract boolean onUncaught(Throwable thrown);

    public abstract void onExit();

    // ---- Called by whichever thread holds the turn

    public abstract void unpark();

    /** Returns false if it is the caller, and so may use the JDK's flag. */
    public abstract boolean interrupt();

    public abstract boolean isInterrupted(boolean flag);

    public abstract Thread.State state();

    public abstract long id();
}
