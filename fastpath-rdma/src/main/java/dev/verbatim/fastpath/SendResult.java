package dev.verbatim.fastpath;

/** What became of a send that does not wait. */
public enum SendResult {
    /** The message was taken, and the source may be reused. */
    SENT,
    /** The message was taken. Leave the source alone until {@link EventHandler#onSendComplete} or its failure. */
    PENDING,
    /** Nothing was sent, for lack of room. {@link EventHandler#onWritable} follows. */
    BUSY;

    /** Returns whether the message was taken. */
    public boolean accepted() {
        return this != BUSY;
    }
}
