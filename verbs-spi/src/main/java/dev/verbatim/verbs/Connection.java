package dev.verbatim.verbs;

import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * The connection manager's link between two queue pairs. It makes progress only in {@link #poll()} and in the calls
 * that wait.
 *
 * <p>When it ends, its queue pair goes to ERR, which flushes the work still posted; a queue pair whose request was never
 * accepted stays as it was, and can try again. The connection of a single-owner queue pair has the same owner. A peer whose process dies is seen
 * to disconnect; one that hangs, or whose machine dies, is not.
 */
public interface Connection extends Selectable, AutoCloseable {
    /** The most private data that a request to connect carries. */
    int MAX_CONNECT_BYTES = 56;

    /** The stages of a connection. */
    enum State {
        /** Being set up. */
        CONNECTING,
        /** The queue pair is in RTS, and the peer has agreed. */
        ESTABLISHED,
        /** Ended by either side. */
        DISCONNECTED,
        /** Never established; {@link Connection#failure()} says why. */
        FAILED
    }

    /** Handles what the peer has sent and checks the set-up's deadline, without waiting. Returns the state. */
    State poll();

    /**
     * Waits, for no longer than the timeout that the set-up began with, until the state is no longer {@code CONNECTING}.
     *
     * @throws VerbsException the {@link #failure()}, or {@code INTERRUPTED}
     */
    void awaitEstablished();

    /**
     * Waits until the connection has ended; returns false if the deadline comes first.
     *
     * @throws VerbsException {@code INTERRUPTED}
     */
    boolean awaitDisconnected(long deadlineNanos);

    /** Returns why the set-up failed, if it did. */
    Optional<VerbsException> failure();

    /** Returns the queue pair. */
    QueuePair queuePair();

    /** Returns this end's address, once it has been established. Until then, or if the provider cannot tell, it is the wildcard with port 0. */
    default InetSocketAddress localAddress() {
        return new InetSocketAddress(0);
    }

    /** Returns the peer's address. */
    InetSocketAddress remoteAddress();

    /**
     * Returns what the peer sent with its request or acceptance, padded with zeros to the most that it could have sent.
     *
     * @throws IllegalStateException if the peer has not accepted
     */
    byte[] privateData();

    /** Ends the connection or gives up its set-up, and tells the peer. It does not wait, for the peer or for sends. */
    void disconnect();

    /** Disconnects and releases the connection. The queue pair stays open. */
    @Override
    void close();
}
