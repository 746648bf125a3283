package dev.verbatim.verbs.provider;

/** The one way in which a provider sleeps. A source is removed before it is closed, and may be in several selectors. */
public interface SelectorDriver extends Driver {
    /** Watches a source, under a token that is not negative. It may be called while another thread waits. */
    void add(EventSource source, int token);

    /** Stops watching a source. It may be called while another thread waits. */
    void remove(EventSource source);

    /**
     * Sleeps until a source is ready, {@link #wakeup()} has been called, the deadline passes or the thread is
     * interrupted, whose flag it leaves set. It may return early. One thread calls it at a time.
     *
     * @param deadlineNanos on the clock of {@link HostRuntime#nanoTime()}; if it has passed, only look
     * @param readyTokens gets the tokens of the ready sources; if there are more than fit, all get their turn in time
     * @return the number of tokens stored
     */
    int await(long deadlineNanos, int[] readyTokens);

    /** Ends the current {@link #await}, or else the next one. */
    void wakeup();
}
