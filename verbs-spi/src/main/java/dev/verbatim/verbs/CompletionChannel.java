package dev.verbatim.verbs;

import org.jspecify.annotations.Nullable;

/** Tells which armed completion queue has had a completion. Events need no acknowledgement. */
public interface CompletionChannel extends Selectable, AutoCloseable {
    /** Takes the next event and returns its queue, or returns null if there is none. */
    @Nullable
    CompletionQueue poll();

    /**
     * Sleeps until there is an event and returns its queue, or returns null at the deadline.
     *
     * @throws IllegalStateException if the channel is closed, also during the wait
     * @throws VerbsException {@code INTERRUPTED}
     */
    @Nullable
    CompletionQueue await(long deadlineNanos);

    @Override
    void close();
}
