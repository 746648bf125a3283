package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.abi.Structs.Context;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.Watchable;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.Driver;
import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_context}. */
final class NativeDevice implements DeviceDriver, Watchable {
    final long context;
    final ContextOperations operations;
    final EventTargets eventTargets = new EventTargets();

    private final DeviceQueries queries;
    private final EventDescriptor descriptor;
    private final AtomicInteger nextVector = new AtomicInteger();

    NativeDevice(String name, long context) {
        this.context = context;
        this.operations = ContextOperations.of(context);
        this.queries = new DeviceQueries(name, context);
        this.descriptor = new EventDescriptor(Context.ASYNC_FD.get(context));
    }

    @Override
    public DeviceInfo query() {
        return queries.device();
    }

    @Override
    public PortInfo queryPort(int number) {
        return queries.port(number);
    }

    @Override
    public DomainDriver createDomain() {
        return new NativeDomain(this, Failures.pointer("create a protection domain", Ibv.ALLOC_PD.call(context)));
    }

    @Override
    public ChannelDriver createChannel() {
        long channel = Failures.pointer("create a completion channel", Ibv.CREATE_COMP_CHANNEL.call(context));
        try {
            return new NativeChannel(eventTargets, channel);
        } catch (RuntimeException failure) {
            Ibv.DESTROY_COMP_CHANNEL.call(channel);
            throw failure;
        }
    }

    @Override
    public CompletionQueueDriver createCompletionQueue(int depth, @Nullable ChannelDriver channel) {
        // Taking the interrupt vectors in turn spreads the events of many queues over the processors.
        return createCompletionQueue(depth, channel, Math.floorMod(nextVector.getAndIncrement(), completionVectors()));
    }

    @Override
    public int completionVectors() {
        return Math.max(1, Context.NUM_COMP_VECTORS.get(context));
    }

    @Override
    public CompletionQueueDriver createCompletionQueue(int depth, @Nullable ChannelDriver channel, int vector) {
        long events = channel == null ? 0 : ((NativeChannel) channel).pointer;
        long queue = Failures.pointer(
                "create a completion queue of depth " + depth, Ibv.CREATE_CQ.call(context, depth, 0, events, vector));
        return eventTargets.add(queue, new NativeCompletionQueue(operations, eventTargets, queue));
    }

    @Override
    public @Nullable DeviceEvent pollEvent() {
        if (descriptor.isQuiet()) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            long event = Structs.AsyncEvent.STRUCT.allocate(arena);
            while (EventDescriptor.gaveEvent(Ibv.GET_ASYNC_EVENT.call(context, event))) {
                DeviceEvent translated = translate(event);
                Ibv.ACK_ASYNC_EVENT.call(event);
                if (translated != null) {
                    return translated;
                }
            }
            return null;
        }
    }

    private @Nullable DeviceEvent translate(long event) {
        AsyncEvent.Kind kind = Codes.eventKind(Structs.AsyncEvent.EVENT_TYPE.get(event));
        return switch (kind) {
            case null -> null;
            case DEVICE_FATAL -> new DeviceEvent(kind, null, 0, "");
            case PORT_ACTIVE, PORT_ERR, LID_CHANGE, PKEY_CHANGE, GID_CHANGE, SM_CHANGE, CLIENT_REREGISTER ->
                new DeviceEvent(kind, null, Structs.AsyncEvent.PORT_NUM.get(event), "");
            case CQ_ERR,
                    QP_FATAL,
                    QP_REQ_ERR,
                    QP_ACCESS_ERR,
                    COMM_EST,
                    SQ_DRAINED,
                    QP_LAST_WQE_REACHED,
                    SRQ_ERR,
                    SRQ_LIMIT_REACHED -> {
                Driver subject = eventTargets.find(Structs.AsyncEvent.ELEMENT.get(event));
                yield subject == null ? null : new DeviceEvent(kind, subject, 0, "");
            }
        };
    }

    @Override
    public EventDescriptor descriptor() {
        return descriptor;
    }

    @Override
    public void close() {
        // The context is freed whatever this returns, so a failure must not leave the device looking open.
        Ibv.CLOSE_DEVICE.call(context);
        descriptor.release();
    }
}
