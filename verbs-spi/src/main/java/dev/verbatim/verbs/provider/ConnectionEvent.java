package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;

/**
 * What a {@link ConnectionDriver} reports. Read depths are from the local end's side, as librdmacm gives them: {@code
 * readsServed} is what the peer wants to have in flight, and {@code readsInitiated} is what the peer will serve.
 */
@SuppressWarnings("ArrayRecordComponent") // Events are passed once and never compared.
public sealed interface ConnectionEvent {
    /** The address and the route are resolved, and lead through the given local port. */
    record Routed(DevicePort port) implements ConnectionEvent {}

    /** A peer asks to connect at the given local port. */
    record Requested(DevicePort port, InetSocketAddress remote, int readsServed, int readsInitiated, byte[] privateData)
            implements ConnectionEvent {}

    /** The peer has accepted. */
    record Accepted(int readsServed, int readsInitiated, byte[] privateData) implements ConnectionEvent {}

    /** The peer has confirmed our acceptance. */
    record Established() implements ConnectionEvent {}

    /** The peer has disconnected, or its process has ended. */
    record Disconnected() implements ConnectionEvent {}

    /** A route error, a rejection (as a {@link ConnectionRejectedException}), a silent peer or a removed device. */
    record Failed(VerbsException cause) implements ConnectionEvent {}
}
