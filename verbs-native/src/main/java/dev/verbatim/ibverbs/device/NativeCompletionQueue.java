package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_GRH;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_SUCCESS;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_WITH_INV;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs.Cq;
import dev.verbatim.ibverbs.abi.WorkStructs.Wc;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.Scratch;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;

/** An {@code ibv_cq}. */
final class NativeCompletionQueue extends Scratch implements CompletionQueueDriver {
    private static final long STRIDE = Wc.STRUCT.size();

    final long pointer;
    private final ContextOperations operations;
    private final EventTargets eventTargets;
    private final long poll;

    NativeCompletionQueue(ContextOperations operations, EventTargets eventTargets, long pointer) {
        this.pointer = pointer;
        this.operations = operations;
        this.eventTargets = eventTargets;
        this.poll = operations.poll();
    }

    @Override
    public int depth() {
        return Cq.CQE.get(pointer);
    }

    @Override
    public int poll(CompletionEntry[] entries, int limit) {
        int count = DataPath.poll(poll, pointer, limit, reserve(limit * STRIDE));
        if (count == 1) {
            read(address(), entries[0]);
        } else if (count != 0) {
            readAll(entries, count);
        }
        return count;
    }

    /** Setting up this loop costs as much as reading one completion. */
    private void readAll(CompletionEntry[] entries, int count) {
        if (count < 0) {
            throw new VerbsException(
                    Reason.DEVICE_FAILED,
                    "the completion queue is broken (its driver returned " + count
                            + "); if it overran, make it as deep as all the queues that report to it");
        }
        for (int index = 0; index < count; index++) {
            read(address() + index * STRIDE, entries[index]);
        }
    }

    static void read(long completion, CompletionEntry entry) {
        entry.id = Wc.WR_ID.get(completion);
        entry.queuePairNumber = Wc.QP_NUM.get(completion);
        int status = Wc.STATUS.get(completion);
        Opcode opcode = status == IBV_WC_SUCCESS ? Codes.completed(Wc.OPCODE.get(completion)) : null;
        if (opcode == null) {
            readFailure(completion, status, entry);
            return;
        }
        // Storing a reference runs the collector's write barrier, and these seldom change.
        if (entry.status != CompletionStatus.SUCCESS || entry.opcode != opcode) {
            entry.status = CompletionStatus.SUCCESS;
            entry.opcode = opcode;
            entry.vendorError = 0;
            entry.detail = null;
            // Drivers also set the flag for immediate data on the sender's side, where there is no value.
            entry.hasImmediate = false;
            entry.hasInvalidatedKey = false;
            entry.hasRouteHeader = false;
        }
        entry.byteCount = Integer.toUnsignedLong(Wc.BYTE_LEN.get(completion));
        if (opcode.isReceive()) {
            readArrival(completion, entry);
        }
    }

    private static void readArrival(long completion, CompletionEntry entry) {
        int flags = Wc.WC_FLAGS.get(completion);
        entry.hasImmediate = (flags & IBV_WC_WITH_IMM) != 0;
        entry.hasInvalidatedKey = (flags & IBV_WC_WITH_INV) != 0;
        entry.hasRouteHeader = (flags & IBV_WC_GRH) != 0;
        entry.immediateOrKey = entry.hasImmediate
                ? Integer.reverseBytes(Wc.IMM_DATA.get(completion))
                : Wc.INVALIDATED_RKEY.get(completion);
        // Only a SEND can be a datagram.
        if (entry.opcode == Opcode.RECEIVE) {
            entry.sourceQueuePairNumber = Wc.SRC_QP.get(completion);
            entry.sourceLid = Wc.SLID.get(completion);
            entry.serviceLevel = Wc.SL.get(completion);
        }
    }

    private static void readFailure(long completion, int status, CompletionEntry entry) {
        entry.vendorError = Wc.VENDOR_ERR.get(completion);
        entry.status = status == IBV_WC_SUCCESS ? CompletionStatus.GENERAL_ERR : Codes.status(status);
        if (status == IBV_WC_SUCCESS) {
            entry.detail = "the driver reported the unknown ibv_wc_opcode " + Wc.OPCODE.get(completion);
        } else if (entry.status == CompletionStatus.GENERAL_ERR) {
            entry.detail = "its ibv_wc_status is " + status;
        } else {
            entry.detail = null;
        }
    }

    @Override
    public void arm(boolean solicitedOnly) {
        int error = DataPath.arm(operations.arm(), pointer, solicitedOnly);
        if (error != 0) {
            throw Failures.of("arm a completion queue", Math.abs(error));
        }
    }

    @Override
    public void close() {
        Failures.checkDestroyed("close a completion queue", Ibv.DESTROY_CQ.call(pointer));
        eventTargets.remove(pointer, this);
        free();
    }
}
