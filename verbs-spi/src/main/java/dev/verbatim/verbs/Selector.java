package dev.verbatim.verbs;

import java.time.Duration;

/**
 * Lets one thread sleep until any of several sources is ready, or another thread wakes it.
 *
 * <p>One thread selects at a time; the other methods may be called from any. A source's action runs on the selecting
 * thread, for as long as the source stays ready, and now and then when there turns out to be nothing to poll. Closing a
 * source removes it.
 */
public interface Selector extends AutoCloseable {
    /**
     * Watches a source.
     *
     * @throws IllegalArgumentException if it belongs to another host, or is watched already
     */
    void add(Selectable source, Runnable onReady);

    /** Stops watching a source, if it was watched. */
    void remove(Selectable source);

    /**
     * Sleeps until a source is ready, {@link #wakeup()} is called or the deadline passes, and runs the actions of the
     * ready sources. It may return early.
     *
     * @return the number of actions run
     * @throws IllegalStateException if another call is selecting, or the selector is closed
     * @throws VerbsException {@code INTERRUPTED}
     */
    int select(long deadlineNanos);

    /** Runs the actions of the sources that are ready now. It does not sleep, and does not use up a wake-up. */
    int selectNow();

    /**
     * Returns how long a loop that spins should leave between two calls of {@link #selectNow()}: 20 microseconds where each
     * is a system call. It is zero in a simulation, whose clock stands still while a thread spins.
     */
    default Duration pollInterval() {
        return Duration.ZERO;
    }

    /** Ends the current {@link #select}, or else the next one. Harmless after closing. */
    void wakeup();

    /** Closes the selector, and wakes a thread that is selecting. */
    @Override
    void close();
}
