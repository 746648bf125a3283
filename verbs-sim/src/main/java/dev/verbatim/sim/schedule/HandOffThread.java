package dev.verbatim.sim.schedule;

import dev.verbatim.sim.door.Agent;
import dev.verbatim.sim.time.Event;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread that runs only while it holds the turn. */
final class HandOffThread extends SimThread {
    static final String END_OF_PAUSE = "the end of a pause";

    // A thread that never waits is made to after this much work.
    private static final int WORK_PER_TURN = 16_384;

    final Semaphore turn = new Semaphore(0);
    final Event resume;

    Thread javaThread = Thread.currentThread();
    Agent.Follower follower = Agent.Follower.NONE;

    /** Whether the program has started it by the JDK's means, and the agent has taken it in. */
    boolean adopted;

    /** Starts an adopted thread that has not had a turn yet. */
    @Nullable
    Runnable start;

    boolean waiting;

    /** Whether it has been woken, and has yet to run. */
    boolean woken;

    /** Whether it gets no turn until the simulation closes. */
    boolean frozen;

    /** Whether every wait throws {@link ThreadKilled}. */
    boolean killed;

    /** Whether its task, or the end of the run, has interrupted it. */
    boolean interrupted;

    /** Whether it was last seen inside a {@code close}, and so may be carrying an exception outwards. */
    boolean closing;

    /** Whether it is to find that out as it resumes, which costs a fraction of reading its stack from another thread. */
    boolean askedWhetherClosing;

    /** Whether its failure has been passed on. */
    boolean reported;

    int workWithoutWaiting;
    int spins;

    /** The lock that it waits for, or for one of whose conditions it waits. */
    @Nullable
    SimLock awaited;

    /** Gives the thread that holds what it waits for, if that is the JDK's. */
    @Nullable
    Supplier<@Nullable HandOffThread> blocker;

    /** Set when the turn comes only to touch memory that is confined to this thread. */
    @Nullable
    Runnable errand;

    HandOffThread(String name, @Nullable Activity home, Consumer<HandOffThread> onDue) {
        super(name, home);
        this.resume = Event.of(() -> onDue.accept(this));
    }

    /** The JDK's names of threads differ between runs, so only reports have them. */
    String label() {
        return adopted && !javaThread.getName().isEmpty() ? name + " (" + javaThread.getName() + ")" : name;
    }

    /** Counts work, and returns whether it has had its turn's worth. */
    boolean spend(int work) {
        return (workWithoutWaiting += work) >= WORK_PER_TURN;
    }

    /** Returns the thread that it cannot get past, if it waits for a lock and has no deadline. */
    @Nullable
    HandOffThread blockedBy() {
        return awaited != null
                ? awaited.blockerOf(this)
                : blocker != null && !resume.isScheduled() ? blocker.get() : null;
    }

    void noteWhetherClosing() {
        askedWhetherClosing = false;
        closing = Ending.passesThroughClose(javaThread.getStackTrace());
    }
}
