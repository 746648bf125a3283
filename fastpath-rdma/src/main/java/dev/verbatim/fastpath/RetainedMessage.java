package dev.verbatim.fastpath;

/**
 * A message that stays valid until it or its endpoint is closed, even if its channel closes. It may be passed to another
 * thread, to be read and closed there; only the endpoint's owner may {@link #retain()} it again.
 */
public interface RetainedMessage extends Message, AutoCloseable {
    /**
     * Releases the message. Messages may be released in any order.
     *
     * @throws IllegalStateException if it was released before
     */
    @Override
    void close();
}
