package dev.verbatim.verbs;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A thread of a {@link Host}, and its result.
 *
 * <p>If the body throws and the program never takes that by {@link #join} or {@link #get}, a simulation fails and a real
 * host logs it. Ending because of an interrupt is no failure.
 *
 * @param <T> the type of the result
 */
public interface Task<T extends @Nullable Object> {
    /** Returns the name that it was started with. */
    String name();

    /** Returns whether the body has returned or thrown, or its simulated host has crashed. */
    boolean isDone();

    /**
     * Returns the result of a finished task. What the body threw is thrown again, inside a {@code
     * java.util.concurrent.CompletionException} if it is a checked exception.
     *
     * @throws IllegalStateException if the task has not finished
     */
    T get();

    /**
     * Waits for the task to finish, then does as {@link #get()} does.
     *
     * @throws VerbsException {@code TIMED_OUT} or {@code INTERRUPTED}
     */
    T join(Duration timeout);

    /** Interrupts the thread. Use this rather than {@code Thread.interrupt}, which a simulation does not see at once. */
    void interrupt();
}
