package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_READ;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_WRITE_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND_WITH_IMM;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.Qp;
import dev.verbatim.ibverbs.abi.Structs.QpAttr;
import dev.verbatim.ibverbs.abi.Structs.QpInitAttr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.Arena;
import java.util.Set;

/** An {@code ibv_qp}. */
final class NativeQueuePair implements QueuePairDriver {
    private final ContextOperations operations;
    private final EventTargets eventTargets;
    private final long pointer;
    private final int number;
    private final QueuePairCapacity capacity;
    private final PlainRequest plain;
    private final RequestChain chain = new RequestChain();

    NativeQueuePair(ContextOperations operations, EventTargets eventTargets, long pointer, QueuePairCapacity capacity) {
        this.operations = operations;
        this.eventTargets = eventTargets;
        this.pointer = pointer;
        this.number = Qp.QP_NUM.get(pointer);
        this.capacity = capacity;
        this.plain = new PlainRequest(operations.postSend(), pointer, capacity.inlineBytes());
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public QueuePairCapacity capacity() {
        return capacity;
    }

    @Override
    public QueuePairState state() {
        return query(Set.of()).target();
    }

    @Override
    public Transition query(Transition given) {
        Transition answer = query(given.attributes());
        return answer.path().or(given::path).map(answer::path).orElse(answer);
    }

    private Transition query(Set<QueuePairAttribute> wanted) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = QpAttr.STRUCT.allocate(arena);
            Failures.check(
                    "query a queue pair",
                    Ibv.QUERY_QP.call(pointer, attributes, Attributes.mask(wanted), QpInitAttr.STRUCT.allocate(arena)));
            return Attributes.read(attributes, wanted);
        }
    }

    @Override
    public void modify(Transition transition) {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Attributes.allocate(arena, transition.target());
            int mask = Attributes.write(attributes, transition);
            int error = Ibv.MODIFY_QP.call(pointer, attributes, mask).error();
            if (error != 0) {
                throw Attributes.pathFailure("take queue pair " + number + " " + transition, error);
            }
        }
    }

    @Override
    public boolean placesDataInOrder() {
        return Ibv.QUERY_QP_DATA_IN_ORDER.isPresent()
                && Ibv.QUERY_QP_DATA_IN_ORDER
                                .call(pointer, IBV_WR_RDMA_WRITE, 0)
                                .value()
                        == 1;
    }

    // No more than a queue's depth can be taken at once, so the chain's memory need not grow beyond that.

    @Override
    public int postSends(SendRequest[] requests, int first, int count) {
        return chain.postSends(operations.postSend(), pointer, requests, first, Math.min(count, capacity.sendDepth()));
    }

    @Override
    public boolean postPlain(
            Opcode opcode,
            long id,
            SendFlags flags,
            RegionDriver region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey) {
        int code = opcode == Opcode.WRITE ? IBV_WR_RDMA_WRITE : opcode == Opcode.READ ? IBV_WR_RDMA_READ : IBV_WR_SEND;
        return plain.post(code, id, flags, (NativeRegion) region, offset, length, remoteAddress, remoteKey, 0);
    }

    @Override
    public boolean takesPlainImmediates() {
        return true;
    }

    @Override
    public boolean postPlainWithImmediate(
            Opcode opcode,
            long id,
            SendFlags flags,
            RegionDriver region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey,
            int immediate) {
        int code = opcode == Opcode.WRITE ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_SEND_WITH_IMM;
        return plain.post(code, id, flags, (NativeRegion) region, offset, length, remoteAddress, remoteKey, immediate);
    }

    @Override
    public int postReceives(WorkRequest[] requests, int first, int count) {
        return chain.postReceives(
                operations.postReceive(), pointer, requests, first, Math.min(count, capacity.receiveDepth()));
    }

    @Override
    public void close() {
        Failures.checkDestroyed("close a queue pair", Ibv.DESTROY_QP.call(pointer));
        eventTargets.remove(pointer, this);
        plain.free();
        chain.free();
    }
}
