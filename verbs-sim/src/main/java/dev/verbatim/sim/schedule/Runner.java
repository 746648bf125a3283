package dev.verbatim.sim.schedule;

import dev.verbatim.sim.time.Event;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A strand that runs only while it holds the baton. */
final class Runner extends Strand {
    final Semaphore baton = new Semaphore(0);
    final Event resume;

    Thread thread = Thread.currentThread();
    boolean waiting;

    /** Whether it gets no turn until the simulation closes. */
    boolean frozen;

    /** Whether every wait throws {@link ThreadKilled}. */
    boolean killed;

    /** Whether its task, or the end of the run, has interrupted it. */
    boolean interrupted;

    /** Whether it was last seen inside a {@code close}, and so may be carrying an exception outwards. */
    boolean closing;

    /** Whether its failure has been passed on. */
    boolean reported;

    int workWithoutWaiting;
    int spins;

    /** The lock that it waits for, or for one of whose conditions it waits. */
    @Nullable
    SimLock awaited;

    /** Set when the baton comes only to touch memory that is confined to this thread. */
    @Nullable
    Runnable errand;

    Runner(String name, @Nullable Activity home, Consumer<Runner> onDue) {
        super(name, home);
        this.resume = Event.of(() -> onDue.accept(this));
    }

    void noteWhetherClosing() {
        closing = Ending.passesThroughClose(thread.getStackTrace());
    }
}
