package dev.verbatim.verbs;

/** A work request completed with an error. For a flushed request, the message names the failure that came first. */
public final class WorkFailedException extends VerbsException {
    private static final long serialVersionUID = 1;

    private final long id;
    private final CompletionStatus status;
    private final int queuePairNumber;

    /** Creates an exception for the request with the given id. */
    public WorkFailedException(long id, CompletionStatus status, int queuePairNumber, String message) {
        super(Reason.WORK_FAILED, message);
        this.id = id;
        this.status = status;
        this.queuePairNumber = queuePairNumber;
    }

    /** Returns the id that the request was posted with. */
    public long id() {
        return id;
    }

    /** Returns how it ended. */
    public CompletionStatus status() {
        return status;
    }

    /** Returns the number of its queue pair. */
    public int queuePairNumber() {
        return queuePairNumber;
    }
}
