package dev.verbatim.fastpath;

import dev.verbatim.verbs.VerbsException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes what {@link Endpoint#poll} delivers. It runs on the polling thread, and may use the endpoint and its channels
 * in every way except to poll, or to close the endpoint. A failure whose method it leaves out is logged, to the {@link System.Logger} named {@code dev.verbatim.fastpath}.
 */
@FunctionalInterface
public interface EventHandler {
    /**
     * Returns a server that answers each message, with the same tag. It never waits: a client that stops reading holds up only
     * its own requests, and one that fails only loses them. Use the result with one endpoint.
     *
     * @param answer gives the reply, which may be part of the request; it must stay unchanged until that client's next request
     */
    static EventHandler replying(Function<Message, MemorySegment> answer) {
        return new Replier(answer);
    }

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
    default void onOperationFailed(Channel channel, long id, ChannelException cause) {
        logUnhandled(channel, "onOperationFailed", cause);
    }

    /** A channel is closed; this is its last event. The cause is null after an orderly end. */
    default void onClosed(Channel channel, @Nullable ChannelException cause) {
        logUnhandled(channel, "onClosed", cause);
    }

    /** One of the endpoint's devices has failed for good. Its channels fail, and new ones are refused: open another endpoint. It may come again. */
    default void onDeviceFailed(Endpoint endpoint, VerbsException cause) {
        logUnhandled(endpoint, "onDeviceFailed", cause);
    }

    private static void logUnhandled(Channel channel, String event, @Nullable ChannelException cause) {
        if (cause != null && cause.kind() != ChannelException.Kind.ABORTED) {
            logUnhandled(channel.endpoint(), event, cause);
        }
    }

    private static void logUnhandled(Endpoint endpoint, String event, VerbsException cause) {
        // A fuzzer fails channels by the thousand, and has them in its trace.
        Level level = endpoint.host().checksHazards() ? Level.DEBUG : Level.WARNING;
        System.getLogger("dev.verbatim.fastpath")
                .log(level, () -> cause.getMessage() + " (the handler has no " + event + ")");
    }
}
