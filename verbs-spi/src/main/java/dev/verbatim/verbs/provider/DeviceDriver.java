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

    /** Does the same on a given vector, which is below {@link #completionVectors()}. */
    default CompletionQueueDriver createCompletionQueue(int depth, @Nullable ChannelDriver channel, int vector) {
        return createCompletionQueue(depth, channel);
    }

    /** Returns the number of completion vectors, at least 1. */
    default int completionVectors() {
        return 1;
    }

    /** Takes and acknowledges the next event, or returns null. Events that have no {@code AsyncEvent.Kind} are skipped. */
    @Nullable
    DeviceEvent pollEvent();
}
