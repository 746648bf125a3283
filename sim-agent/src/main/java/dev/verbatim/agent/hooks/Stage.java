package dev.verbatim.agent.hooks;

import org.jspecify.annotations.Nullable;

/** One simulation, as the hooks find it. Only the thread that holds its turn writes here, or finds itself here. */
public abstract class Stage {
    /** The thread that is running the program's code now. */
    public @Nullable Thread running;

    /** That thread, unless it is a guest, which cannot wait. */
    public @Nullable Simulated simulated;

    /** The thread that would be running, but is loading or linking a class, and how deeply. */
    @Nullable
    Thread aside;

    int asideDepth;

    /** Returns one of its threads that has not ended. */
    public abstract @Nullable Simulated find(Thread thread);

    /** Returns what a guest must lock in place of a monitor. */
    public abstract Object enterAsGuest(Object monitor);

    public abstract Object exitAsGuest(Object monitor);

    /** Wakes the waiters of a monitor, and returns whether the caller holds that by a stand-in. */
    public abstract boolean signal(Object monitor, boolean all);

    /** Returns whether the caller holds a monitor, by a stand-in or itself. */
    public abstract boolean holds(Object monitor);

    /** Returns whether a thread of its own has just ended, which the JVM may not have seen yet. */
    public abstract boolean hasEnded(Thread thread);
}
