package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_SRQ_LIMIT;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.SrqAttr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.Arena;

/** An {@code ibv_srq}. */
final class NativeSharedQueue implements SharedQueueDriver {
    final long pointer;
    private final ContextOperations operations;
    private final EventTargets eventTargets;
    private final int depth;
    private final RequestChain chain = new RequestChain();

    NativeSharedQueue(ContextOperations operations, EventTargets eventTargets, long pointer, int depth) {
        this.pointer = pointer;
        this.operations = operations;
        this.eventTargets = eventTargets;
        this.depth = depth;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int postReceives(WorkRequest[] requests, int first, int count) {
        return chain.postReceives(operations.postSharedReceive(), pointer, requests, first, Math.min(count, depth));
    }

    @Override
    public void armLimit(int limit) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = SrqAttr.STRUCT.allocate(arena);
            SrqAttr.SRQ_LIMIT.set(attributes, limit);
            Failures.check(
                    "arm a shared receive queue at " + limit, Ibv.MODIFY_SRQ.call(pointer, attributes, IBV_SRQ_LIMIT));
        }
    }

    @Override
    public int limit() {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = SrqAttr.STRUCT.allocate(arena);
            Failures.check("query a shared receive queue", Ibv.QUERY_SRQ.call(pointer, attributes));
            return SrqAttr.SRQ_LIMIT.get(attributes);
        }
    }

    @Override
    public void close() {
        Failures.checkDestroyed("close a shared receive queue", Ibv.DESTROY_SRQ.call(pointer));
        eventTargets.remove(pointer, this);
        chain.free();
    }
}
