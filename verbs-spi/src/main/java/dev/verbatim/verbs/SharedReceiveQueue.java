package dev.verbatim.verbs;

/** A receive queue for many queue pairs. Each receive completes on the queue pair that used it. */
public interface SharedReceiveQueue extends ReceiveQueue, AutoCloseable {
    /** Returns how many receives it holds, which may be more than was asked for. */
    int depth();

    /**
     * Asks for one {@code SRQ_LIMIT_REACHED} event when fewer than {@code limit} receives remain; 0 disarms.
     *
     * @throws IllegalArgumentException if the limit is negative or above the depth
     */
    void armLimit(int limit);

    /** Queries the armed limit, which is 0 once the event has been raised. */
    int limit();

    @Override
    void close();
}
