package dev.verbatim.verbs.provider;

/** A completion queue. */
public interface CompletionQueueDriver extends Driver {
    /** Returns the depth granted. */
    int depth();

    /** Fills the first entries with up to {@code limit} completions, and returns how many. It allocates nothing. */
    int poll(CompletionEntry[] entries, int limit);

    /** Asks for one event. */
    void arm(boolean solicitedOnly);
}
