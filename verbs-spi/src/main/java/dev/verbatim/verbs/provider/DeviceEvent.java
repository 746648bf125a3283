package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.AsyncEvent;
import org.jspecify.annotations.Nullable;

/**
 * An asynchronous event, in a provider's terms.
 *
 * @param kind what happened
 * @param subject the driver of the queue pair, completion queue or shared receive queue; null for the device or a port
 * @param port the port, for a port's event; otherwise 0
 * @param detail more about the cause, if the provider knows; otherwise empty
 */
public record DeviceEvent(AsyncEvent.Kind kind, @Nullable Driver subject, int port, String detail) {}
