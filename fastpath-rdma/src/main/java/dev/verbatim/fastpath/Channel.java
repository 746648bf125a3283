package dev.verbatim.fastpath;

import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one peer. Each direction delivers its messages once and in order, whatever their sizes and paths.
 * After a failure, what was delivered is a prefix of what was sent.
 *
 * <p>It belongs to its {@link Endpoint}'s owner thread; only {@link #state()}, {@link #counters()} and the values that
 * never change may be read from others.
 *
 * <p>There are three ways to end it. {@link #shutdown} lets both directions finish. {@link #close()} gets out what was
 * sent and takes nothing more. {@link #abort()} drops everything. However it ends, the endpoint keeps it until {@link
 * EventHandler#onClosed} or {@link #close()}, so a program that never polls must close it.
 */
public interface Channel extends MessageSender, RemoteAccess, AutoCloseable {
    /** The stages of a channel, in order. */
    enum State {
        CONNECTING,
        OPEN,
        /** It takes no more sends, and finishes what it has begun. */
        CLOSING,
        /** The device no longer touches any of the user's memory. Messages that had arrived can still be received. */
        CLOSED
    }

    /** Returns its endpoint. */
    Endpoint endpoint();

    /** Returns this end's address. Until the channel has opened, and in a mesh without IP addresses, it may be the wildcard with port 0. */
    default InetSocketAddress localAddress() {
        return new InetSocketAddress(0);
    }

    /** Returns the peer's address. In a mesh that was connected without IP addresses it is an unresolved name. */
    InetSocketAddress remoteAddress();

    /** Returns the number that the connecting side gave to {@link Endpoint#connect(InetSocketAddress, long, Duration)}. */
    long greeting();

    /** Returns its stage. */
    State state();

    /** Returns whether it is {@code OPEN}. */
    default boolean isOpen() {
        return state() == State.OPEN;
    }

    /** Returns why it ended, unless it has not or did so in order. */
    Optional<ChannelException> failure();

    /** Keeps an object of the user's with the channel. */
    void attach(@Nullable Object attachment);

    /** Returns what was attached. */
    @Nullable
    Object attachment();

    /**
     * Waits for the channel's next message, which no handler then sees. The caller must close it.
     *
     * @throws ChannelException if the channel is closed and has no message left
     * @throws VerbsException {@code TIMED_OUT} or {@code INTERRUPTED}; the channel stays as it was
     */
    RetainedMessage receive(Duration timeout);

    /**
     * Takes the next message, after making progress once if there is none yet. The caller must close it.
     *
     * @return null if there is none
     * @throws ChannelException if the channel is closed and has no message left
     */
    @CheckReturnValue
    @Nullable
    RetainedMessage tryReceive();

    /**
     * Keeps the channel's messages from handlers, which soon holds the sender back. Other channels and other events go
     * on, and {@link #receive} still works. {@link EventHandler#onClosed} waits behind the messages.
     */
    void pause();

    /** Undoes {@link #pause()}. */
    void resume();

    /** Returns its counters. */
    Counters counters();

    /**
     * Starts an orderly end. The peer receives all that was sent, may still answer it, and then ends its own direction.
     * If that takes longer than the timeout, the channel fails and says what was left.
     */
    void startShutdown(Duration timeout);

    /**
     * Does as {@link #startShutdown} does, and waits until the channel is closed. As this delivers nothing, the peer's
     * last messages must fit the channel's window; if they may not, start the shutdown and keep polling.
     *
     * @throws ChannelException if the channel did not end in order
     */
    void shutdown(Duration timeout);

    /** Closes the channel at once, dropping what is not yet sent or delivered. Pending operations are reported failed. */
    void abort();

    /**
     * Waits, for at most {@link Setting#TIMEOUT}, until all that was sent is in the peer's memory, and disconnects.
     * Unread messages are dropped and no more events are reported. Closing twice is harmless.
     *
     * @throws ChannelException if something that was sent may not have arrived, unless an event or an earlier call has
     *     reported the failure; the channel is closed all the same
     */
    @Override
    void close();
}
