package dev.verbatim.verbs;

/**
 * Where work requests report their end. Make it as deep as all the queues that report to it: one completion too many
 * kills it.
 */
public interface CompletionQueue extends AutoCloseable {
    /** Returns how many completions it holds, which may be more than was asked for. */
    int depth();

    /**
     * Hands up to {@code limit} completions to the handler, oldest first, without waiting or allocating. If the handler
     * throws, the completion that it was given is used up and the later ones come with the next poll.
     *
     * @return the number handled
     * @throws IllegalArgumentException if the limit is negative
     * @throws VerbsException {@code DEVICE_FAILED} if the queue has overrun and the device says so here. Most raise only the
     *     event {@code CQ_ERR}, and the queue then stays empty
     */
    int poll(int limit, CompletionHandler handler);

    /**
     * Asks for one event on the queue's channel when the next completion comes. Completions that are already there raise
     * none, so arm, then poll once more, and only then sleep.
     *
     * @throws IllegalStateException if the queue has no channel
     */
    void arm();

    /** Does as {@link #arm()} does, but only for a failure or a receive sent with {@link SendFlags#SOLICITED}. */
    void armSolicited();

    @Override
    void close();
}
