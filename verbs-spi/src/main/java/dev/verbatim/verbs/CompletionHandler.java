package dev.verbatim.verbs;

/** Takes the completions of a poll, one at a time. */
@FunctionalInterface
public interface CompletionHandler {
    /** Handles one completion. It may post, poll and wait, but must not keep the view. */
    void onCompletion(Completion completion);
}
