package dev.verbatim.ibverbs.device;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.CompChannel;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.Watchable;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.Driver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_comp_channel}. */
final class NativeChannel implements ChannelDriver, Watchable {
    final long pointer;
    private final EventTargets eventTargets;
    private final EventDescriptor descriptor;

    NativeChannel(EventTargets eventTargets, long pointer) {
        this.pointer = pointer;
        this.eventTargets = eventTargets;
        this.descriptor = new EventDescriptor(CompChannel.FD.get(pointer));
    }

    @Override
    public @Nullable CompletionQueueDriver poll() {
        if (descriptor.isQuiet()) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment queueOut = arena.allocate(JAVA_LONG);
            MemorySegment contextOut = arena.allocate(JAVA_LONG);
            if (!EventDescriptor.gaveEvent(Ibv.GET_CQ_EVENT.call(pointer, queueOut.address(), contextOut.address()))) {
                return null;
            }
            long queue = queueOut.get(JAVA_LONG, 0);
            Driver driver = eventTargets.find(queue);
            // At once, because destroying the queue waits for every acknowledgement.
            Ibv.ACK_CQ_EVENTS.call(queue, 1);
            return (CompletionQueueDriver) driver;
        }
    }

    @Override
    public EventDescriptor descriptor() {
        return descriptor;
    }

    @Override
    public void close() {
        Failures.checkDestroyed("close a completion channel", Ibv.DESTROY_COMP_CHANNEL.call(pointer));
        descriptor.release();
    }
}
