package dev.verbatim.verbs;

/**
 * A revocable grant of part of a region to the peer of one queue pair: a window of type 2. It is bound by a work
 * request, which is much cheaper than a registration, and must be invalidated, by either side, before the next bind.
 * After a bind that failed or was flushed, close the window: devices differ in which key it then has.
 */
public interface MemoryWindow extends AutoCloseable {
    /**
     * Returns the range and key of the bind that was posted last. Keys repeat after 256 binds.
     *
     * @throws IllegalStateException if none was posted
     */
    RemoteRegion remote();

    /** Returns the key of {@link #remote()}, without allocating. */
    int remoteKey();

    /** Destroys the window, which revokes its key at once. */
    @Override
    void close();
}
