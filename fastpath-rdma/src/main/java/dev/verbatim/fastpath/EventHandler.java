package dev.verbatim.fastpath;

import org.jspecify.annotations.Nullable;

/**
 * Takes what {@link Endpoint#poll} delivers. It runs on the polling thread, and may use the endpoint and its channels
 * in every way except to poll, or to close the endpoint.
 */
@FunctionalInterface
public interface EventHandler {
    /** A message has arrived. */
    void onMessage(Message message);

    /** A peer has connected. */
    default void onAccepted(Channel channel) {}

    /** A channel from {@link Endpoint#startConnect} is open. */
    default void onConnected(Channel channel) {}

    /** A channel that turned down a send, claim or access has room again. */
    default void onWritable(Channel channel) {}

    /** The source of a {@link SendResult#PENDING} send may be reused. */
    default void onSendComplete(Channel channel, long id) {}

    /** A read, write or atomic has completed. For an atomic, {@code fetched} is the word's old value; otherwise 0. */
    default void onAccessComplete(Channel channel, long id, long fetched) {}

    /**
     * A pending send or access has ended with its channel. Its memory is free; it may or may not have taken effect. The
     * channel's own failure comes afterwards, in {@link #onClosed}.
     */
    default void onOperationFailed(Channel channel, long id, ChannelException cause) {}

    /** A channel is closed; this is its last event. The cause is null after an orderly end. */
    default void onClosed(Channel channel, @Nullable ChannelException cause) {}
}
