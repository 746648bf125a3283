package dev.verbatim.verbs;

/**
 * Takes buffers for incoming messages, which use them up in order: a queue pair's own queue, or a shared one. A buffer
 * needs {@link Access#LOCAL_WRITE} and belongs to the device until its completion has been polled.
 */
public interface ReceiveQueue {
    /**
     * Posts one buffer.
     *
     * @return false if the queue is full
     * @throws IndexOutOfBoundsException if the range is outside the region
     * @throws IllegalArgumentException if the region belongs to another protection domain
     * @throws IllegalStateException if the queue or the region is closed, or the queue pair is in RESET
     */
    boolean postReceive(long id, MemoryRegion region, long offset, long length);

    /** Posts a receive with no buffer, for a WRITE with immediate data or an empty SEND; false if the queue is full. */
    boolean postReceive(long id);

    /**
     * Posts as many receives as fit, and removes those from the batch. If any fails a check, none is posted.
     *
     * @return the number posted
     */
    int post(ReceiveBatch batch);
}
