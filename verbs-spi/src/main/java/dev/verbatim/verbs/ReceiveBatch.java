package dev.verbatim.verbs;

/** A reusable list of receives with scatter lists, posted with one doorbell. For one thread at a time. */
public interface ReceiveBatch {
    /**
     * Starts a receive.
     *
     * @throws IllegalStateException if the batch is full
     */
    ReceiveBatch receive(long id);

    /** Adds a buffer to the last receive. An empty buffer is left out. */
    ReceiveBatch buffer(MemoryRegion region, long offset, long length);

    /** Adds a buffer by address and lkey, which only the device checks. */
    ReceiveBatch rawBuffer(long address, long length, int localKey);

    /** Returns the number of receives not yet posted. */
    int size();

    /** Drops all receives. */
    ReceiveBatch clear();
}
