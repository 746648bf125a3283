package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.PortInfo;
import org.jspecify.annotations.Nullable;

/** An open device. As an {@link EventSource}, it is ready when it has an asynchronous event. */
public interface DeviceDriver extends EventSource {
    /** Queries the device, its ports and their GIDs. */
    DeviceInfo query();

    /** Queries one existing port. */
    PortInfo queryPort(int number);

    /** Creates a protection domain. */
    DomainDriver createDomain();

    /** Creates a completion channel. */
    ChannelDriver createChannel();

    /** Creates a completion queue, which sends its events to the channel if there is one. */
    CompletionQueueDriver createCompletionQueue(int depth, @Nullable ChannelDriver channel);

    /** Takes and acknowledges the next event, or returns null. Events that have no {@code AsyncEvent.Kind} are skipped. */
    @Nullable
    DeviceEvent pollEvent();
}
