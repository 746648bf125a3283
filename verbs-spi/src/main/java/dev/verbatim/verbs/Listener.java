package dev.verbatim.verbs;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Waits for connections at an address. Closing it rejects the requests that were not yet taken. */
public interface Listener extends Selectable, AutoCloseable {
    /** Returns the address, with the port that was picked if 0 was asked for. */
    InetSocketAddress address();

    /** Takes the next request, or returns null if there is none. */
    @Nullable
    ConnectionRequest poll();

    /**
     * Sleeps until there is a request and takes it, or returns null at the deadline.
     *
     * @throws IllegalStateException if the listener is closed, also during the wait
     * @throws VerbsException {@code INTERRUPTED}
     */
    @Nullable
    ConnectionRequest await(long deadlineNanos);

    @Override
    void close();
}
