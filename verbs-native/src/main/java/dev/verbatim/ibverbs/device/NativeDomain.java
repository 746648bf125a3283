package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_MW_TYPE_2;
import static dev.verbatim.ibverbs.abi.Libc.EINVAL;
import static dev.verbatim.ibverbs.abi.Libc.EOPNOTSUPP;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.AhAttr;
import dev.verbatim.ibverbs.abi.Structs.Context;
import dev.verbatim.ibverbs.abi.Structs.Mw;
import dev.verbatim.ibverbs.abi.Structs.QpCap;
import dev.verbatim.ibverbs.abi.Structs.QpInitAttr;
import dev.verbatim.ibverbs.abi.Structs.SrqAttr;
import dev.verbatim.ibverbs.abi.Structs.SrqInitAttr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.Driver;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import dev.verbatim.verbs.provider.WindowDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_pd}. */
final class NativeDomain implements DomainDriver {
    private final NativeDevice device;
    private final long pointer;

    NativeDomain(NativeDevice device, long pointer) {
        this.device = device;
        this.pointer = pointer;
    }

    @Override
    public RegionDriver register(MemorySegment memory, Set<Access> rights) {
        return NativeRegion.register(pointer, memory, Codes.access(rights));
    }

    // The flag is an optional one, which libibverbs drops where the kernel lacks it.
    @Override
    public RegionDriver registerRelaxed(MemorySegment memory, Set<Access> rights) {
        return NativeRegion.register(pointer, memory, Codes.access(rights) | Ibv.IBV_ACCESS_RELAXED_ORDERING);
    }

    @Override
    public QueuePairDriver createQueuePair(
            Transport transport,
            QueuePairCapacity capacity,
            CompletionQueueDriver sendCompletions,
            CompletionQueueDriver receiveCompletions,
            @Nullable SharedQueueDriver sharedQueue) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = QpInitAttr.STRUCT.allocate(arena);
            QpInitAttr.QP_TYPE.set(attributes, Codes.transport(transport));
            QpInitAttr.SEND_CQ.set(attributes, ((NativeCompletionQueue) sendCompletions).pointer);
            QpInitAttr.RECV_CQ.set(attributes, ((NativeCompletionQueue) receiveCompletions).pointer);
            QpInitAttr.SRQ.set(attributes, sharedQueue == null ? 0 : ((NativeSharedQueue) sharedQueue).pointer);
            long sizes = QpInitAttr.CAP.at(attributes);
            QpCap.MAX_SEND_WR.set(sizes, capacity.sendDepth());
            QpCap.MAX_RECV_WR.set(sizes, capacity.receiveDepth());
            QpCap.MAX_SEND_SGE.set(sizes, capacity.sendScatterEntries());
            QpCap.MAX_RECV_SGE.set(sizes, capacity.receiveScatterEntries());
            QpCap.MAX_INLINE_DATA.set(sizes, capacity.inlineBytes());

            Result created = Ibv.CREATE_QP.call(pointer, attributes);
            if (created.value() == 0) {
                throw refusal(
                        transport,
                        capacity,
                        transport == Transport.UC && grantsForReliable(attributes) ? EOPNOTSUPP : created.errno());
            }
            QueuePairCapacity granted = new QueuePairCapacity(
                    QpCap.MAX_SEND_WR.get(sizes),
                    sharedQueue == null ? QpCap.MAX_RECV_WR.get(sizes) : 0,
                    QpCap.MAX_SEND_SGE.get(sizes),
                    sharedQueue == null ? QpCap.MAX_RECV_SGE.get(sizes) : 0,
                    QpCap.MAX_INLINE_DATA.get(sizes));
            return device.eventTargets.add(
                    created.value(),
                    new NativeQueuePair(device.operations, device.eventTargets, created.value(), granted));
        }
    }

    /** Broadcom refuses UC and sets no error number, so the sign is that it grants the same request for RC. */
    private boolean grantsForReliable(long refusedAttributes) {
        QpInitAttr.QP_TYPE.set(refusedAttributes, Codes.transport(Transport.RC));
        long reliable = Ibv.CREATE_QP.call(pointer, refusedAttributes).value();
        if (reliable != 0) {
            Failures.checkDestroyed("close a queue pair", Ibv.DESTROY_QP.call(reliable));
        }
        return reliable != 0;
    }

    private static VerbsException refusal(Transport transport, QueuePairCapacity capacity, int error) {
        String action = "create a queue pair for " + transport + " with " + capacity;
        return error == EINVAL
                ? Failures.of(
                        Reason.INVALID,
                        action,
                        error,
                        "ask for fewer inline bytes, whose limit devices do not publish, or for smaller queues")
                : Failures.of(action, error);
    }

    @Override
    public SharedQueueDriver createSharedQueue(int depth, int scatterEntries) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = SrqInitAttr.STRUCT.allocate(arena);
            long sizes = SrqInitAttr.ATTR.at(attributes);
            SrqAttr.MAX_WR.set(sizes, depth);
            SrqAttr.MAX_SGE.set(sizes, scatterEntries);
            long queue = Failures.pointer(
                    "create a shared receive queue of depth " + depth, Ibv.CREATE_SRQ.call(pointer, attributes));
            return device.eventTargets.add(
                    queue,
                    new NativeSharedQueue(device.operations, device.eventTargets, queue, SrqAttr.MAX_WR.get(sizes)));
        }
    }

    @Override
    public WindowDriver createWindow() {
        String action = "create a memory window";
        long allocate = Context.ALLOC_MW.get(device.context);
        if (allocate == 0) {
            throw Failures.of(action, EOPNOTSUPP);
        }
        long window = Failures.pointer(action, Ibv.ALLOC_MW.callAt(allocate, pointer, IBV_MW_TYPE_2));
        return new NativeWindow(window, Mw.RKEY.get(window), Context.DEALLOC_MW.get(device.context));
    }

    @Override
    public Driver createAddressHandle(AddressVector path) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = AhAttr.STRUCT.allocate(arena);
            Attributes.writePath(attributes, path);
            Result created = Ibv.CREATE_AH.call(pointer, attributes);
            if (created.value() == 0) {
                throw Attributes.pathFailure("create an address handle for " + path, created.errno());
            }
            return new NativeAddressHandle(created.value());
        }
    }

    @Override
    public void close() {
        Failures.checkDestroyed("close a protection domain", Ibv.DEALLOC_PD.call(pointer));
    }
}
