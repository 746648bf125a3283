package dev.verbatim.verbs;

import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * A peer's wish to connect, to be accepted or rejected once, from any thread. It may outlive its listener. Closing it
 * unanswered rejects it.
 */
public interface ConnectionRequest extends AutoCloseable {
    /** The most private data that an acceptance carries. */
    int MAX_ACCEPT_BYTES = 196;

    /** The most private data that a rejection carries. */
    int MAX_REJECT_BYTES = 148;

    /** Returns where the request came in. The accepting queue pair must be on this device and port. */
    DevicePort devicePort();

    /** Returns the address that the peer asked for. */
    default InetSocketAddress localAddress() {
        return new InetSocketAddress(0);
    }

    /** Returns the peer's address. */
    InetSocketAddress remoteAddress();

    /** Returns what the peer sent, padded with zeros to {@link Connection#MAX_CONNECT_BYTES}. */
    byte[] privateData();

    /**
     * Takes an RC queue pair from RESET or INIT to RTS, and waits until the peer confirms. The peer may send at once, so
     * post receives first.
     *
     * @throws IllegalArgumentException if the queue pair is on another device or port, or the data is too long
     * @throws IllegalStateException if the request has been answered
     * @throws VerbsException {@code REJECTED} or {@code UNREACHABLE} if the peer has given up; {@code TIMED_OUT}; {@code
     *     INTERRUPTED}; {@code OUT_OF_RESOURCES}
     */
    Connection accept(QueuePair queuePair, byte[] privateData, Duration timeout);

    /**
     * Starts the same without waiting. {@link Connection#poll()} carries it on, and reports any failure.
     *
     * @throws VerbsException {@code OUT_OF_RESOURCES} if there is no descriptor for a connection; the request is still unanswered
     */
    Connection startAccept(QueuePair queuePair, byte[] privateData, Duration timeout);

    /** Refuses the peer, which gets the data in a {@link ConnectionRejectedException}. */
    void reject(byte[] privateData);

    @Override
    void close();
}
