package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Event;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that runs only while it holds the turn. */
final class HandOffThread extends SimThread {
    final Semaphore turn = new Semaphore(0);
    final Event resume;

    Thread javaThread = Thread.currentThread();
    boolean waiting;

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

    /** Set when the turn comes only to touch memory that is confined to this thread. */
    @Nullable
    Runnable errand;

    HandOffThread(String name, @Nullable Activity home, Consumer<HandOffThread> onDue) {
        super(name, home);
        this.resume = Event.of(() -> onDue.accept(this));
    }

    void noteWhetherClosing() {
        askedWhetherClosing = false;
        closing = Ending.passesThroughClose(javaThread.getStackTrace());
    }
}
