package dev.verbatim.fastpath.eager;

/** The channel that a link belongs to. */
public interface LinkOwner {
    /** Asks for a turn in the current or next pass of progress. */
    void schedule();

    /** Asks for a turn once a buffer has returned to the pool. */
    void starve();

    /** Returns whether either side has begun to close the channel. */
    boolean isEnding();

    /** Returns whether the user keeps its messages from handlers. */
    default boolean isPaused() {
        return false;
    }

    /** Returns the peer's address, for reports. */
    default String peerName() {
        return "the peer";
    }

    /** Ends the channel. */
    void failed(Throwable cause);
}
