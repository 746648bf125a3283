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
    boolean killed;
    int callsWithoutWaiting;
    int spins;

    /** Set when the baton comes only to touch memory that is confined to this thread. */
    @Nullable
    Runnable errand;

    Runner(String name, @Nullable Activity home, Consumer<Runner> onDue) {
        super(name, home);
        this.resume = Event.of(() -> onDue.accept(this));
    }
}
