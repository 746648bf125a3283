package dev.verbatim.sim.door;

import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionOffer;

/** One end of a connection, with what the kernel knows of it and {@code ConnectionDriver} leaves out. */
public interface ManagedConnection extends ConnectionDriver {
    /** The reason of a rejection where nothing listens, as InfiniBand numbers it. */
    int INVALID_SERVICE_ID = 8;

    /** The reason of every other rejection. */
    int CONSUMER_DEFINED = 28;

    /** Asks the peer to connect, from a given port. */
    void request(int localPort, ConnectionOffer offer);

    /** Returns what the peer proposed, once it has requested or accepted. */
    ConnectionOffer peerOffer();

    /** Returns why it was rejected. */
    int rejectReason();

    /** Disconnects. This end then gets {@code Disconnected} once the peer answers, or {@code Failed} if it never does. */
    void disconnectAndAwaitReply();
}
