package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection, after librdmacm's {@code rdma_cm_id} with a queue pair that the caller moves.
 *
 * <p>The active end sees {@code Routed}, calls {@link #request}, sees {@code Accepted} and calls {@link #establish}. The
 * passive end sees {@code Requested}, calls {@link #reserve} and {@link #accept}, and sees {@code Established}; or it
 * calls {@link #reject}. Closing at any stage tells the peer.
 */
public interface ConnectionDriver extends EventSource {
    /** Takes and acknowledges the next event, or returns null. */
    @Nullable
    ConnectionEvent poll();

    /**
     * Returns the step to RTR or RTS that the connection manager has worked out, after {@code Requested} or {@code
     * Accepted}. The caller takes the path, MTU, peer number, both PSNs and any partition or
     * acknowledgement timeout from it, and sets the
     * rest itself.
     */
    Transition transition(QueuePairState target);

    /** Returns this end's address, after {@code Requested} or {@code Accepted}. */
    default InetSocketAddress localAddress() {
        return new InetSocketAddress(0);
    }

    /** Asks the peer to connect. */
    void request(ConnectionOffer offer);

    /**
     * Takes what the passive end needs to go on, such as a descriptor. Until this has returned, the end is not watched, and polled only for
     * {@code Requested}. If it throws, the request can still be rejected. It may be called again.
     */
    default void reserve() {}

    /** Accepts the peer's request. */
    void accept(ConnectionOffer offer);

    /** Refuses the peer's request. */
    void reject(byte[] privateData);

    /** Confirms the peer's acceptance. */
    void establish();

    /** Ends an established connection, or answers the peer's ending it. It does not throw if the peer is gone. */
    void disconnect();
}
