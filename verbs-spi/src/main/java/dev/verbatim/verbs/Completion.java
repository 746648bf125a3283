package dev.verbatim.verbs;

import org.jspecify.annotations.Nullable;

/**
 * The end of one work request. This is a view that is valid only inside the handler it was given to: afterwards every
 * accessor throws {@code IllegalStateException}. A failed completion defines only its id, status, queue pair number and
 * vendor error; the other accessors throw the same.
 */
public interface Completion {
    /** Returns the id that the request was posted with. */
    long id();

    /** Returns how it ended. */
    CompletionStatus status();

    /** Returns whether the status is {@code SUCCESS}. */
    boolean succeeded();

    /** Returns the number of the local queue pair. */
    int queuePairNumber();

    /** Returns the device's own code for a failure. */
    int vendorError();

    /** Returns what was done. */
    Opcode opcode();

    /** Returns the bytes that arrived. Defined for receives, READs and atomics; a datagram's header counts. */
    long byteCount();

    /** Returns whether this is a receive with immediate data. */
    boolean hasImmediate();

    /** Returns the immediate data, as the sender gave it. Defined if {@link #hasImmediate()}. */
    int immediate();

    /** Returns whether this is a receive whose SEND invalidated a window. */
    boolean hasInvalidatedKey();

    /** Returns the key that was invalidated. Defined if {@link #hasInvalidatedKey()}. */
    int invalidatedKey();

    /** Returns the sender's queue pair number. Defined for a received datagram. */
    int sourceQueuePairNumber();

    /** Returns whether the buffer's first 40 bytes hold a route header. Defined for a received datagram. */
    boolean hasRouteHeader();

    /** Returns the failure as an exception that outlives this view, or null on success. */
    @Nullable
    WorkFailedException failure();

    /**
     * Does nothing on success.
     *
     * @throws WorkFailedException otherwise
     */
    void throwIfFailed();
}
