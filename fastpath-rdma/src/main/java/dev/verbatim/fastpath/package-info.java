/**
 * Ordered, reliable messages of any size over RDMA, and access to memory that a peer has exposed. An {@link
 * dev.verbatim.fastpath.Endpoint} belongs to one thread, and has a {@link dev.verbatim.fastpath.Channel} to each peer.
 * Nothing happens behind that thread's back: the protocol moves only inside its calls.
 *
 * {@snippet :
 * try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.fromEnvironment())) {
 *     Channel channel = endpoint.connect(server, TIMEOUT);
 *     channel.send(1, request);
 *     try (RetainedMessage reply = channel.receive(TIMEOUT)) {
 *         return reply.toByteArray();
 *     }
 * }
 * }
 *
 * <p>Start with {@link dev.verbatim.fastpath.Endpoint#open}. A server polls with an {@link
 * dev.verbatim.fastpath.EventHandler}, which gets each {@link dev.verbatim.fastpath.Message}; one with several threads
 * has an {@link dev.verbatim.fastpath.EndpointGroup}. Programs implement only that handler and {@link
 * dev.verbatim.fastpath.Landing}, to which later releases add only default methods. The other interfaces may gain
 * methods, and the enums may gain constants.
 */
@NullMarked
package dev.verbatim.fastpath;

import org.jspecify.annotations.NullMarked;
