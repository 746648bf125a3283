package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_ATOMIC_CMP_AND_SWP;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_BIND_MW;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_LOCAL_INV;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_READ;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_WRITE_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND_WITH_INV;
import static dev.verbatim.ibverbs.abi.Libc.ENOMEM;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.Memory;
import dev.verbatim.ibverbs.abi.Struct;
import dev.verbatim.ibverbs.abi.WorkStructs.RecvWr;
import dev.verbatim.ibverbs.abi.WorkStructs.SendWr;
import dev.verbatim.ibverbs.abi.WorkStructs.Sge;
import dev.verbatim.ibverbs.device.ContextOperations.ReceivePost;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.Scratch;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.MemorySegment;

/**
 * Writes work requests as the linked list that C takes, and posts it. Drivers copy the list during the call, so one
 * block serves every post of a queue, and grows only to its largest batch:
 *
 * <pre>
 * bad_wr | request | its scatter list, or one entry and its inline bytes | request | ...
 * </pre>
 */
final class RequestChain extends Scratch {
    private static final long SEND_BYTES = SendWr.STRUCT.size();
    private static final long RECEIVE_BYTES = RecvWr.STRUCT.size();
    private static final long ENTRY_BYTES = Sge.STRUCT.size();

    /** Returns how many requests the queue took. */
    int postSends(long function, long queue, SendRequest[] requests, int first, int count) {
        if (count == 1 && requests[first].opcode != Opcode.BIND_WINDOW) {
            return post(function, queue, writeOneSend(requests[first]), 1, false);
        }
        int taken = 0;
        while (taken < count) {
            int start = first + taken;
            int length = WindowBinds.lengthWithoutRebind(requests, start, count - taken);
            int posted = post(function, queue, writeSends(requests, start, length), length, taken > 0);
            WindowBinds.recordKeys(requests, start, posted);
            taken += posted;
            if (posted < length) {
                break;
            }
        }
        return taken;
    }

    /** For one request, setting up the loops would cost as much as the work in them. */
    private long writeOneSend(SendRequest request) {
        long block = reserve(Long.BYTES + sendBytes(request));
        SendWr.NEXT.set(block + Long.BYTES, 0);
        writeSend(block + Long.BYTES, request);
        return block;
    }

    private long writeSends(SendRequest[] requests, int first, int count) {
        int end = first + count;
        long bytes = Long.BYTES;
        for (int index = first; index < end; index++) {
            bytes += sendBytes(requests[index]);
        }
        long block = reserve(bytes);
        long struct = block + Long.BYTES;
        for (int index = first; index < end; index++) {
            SendRequest request = requests[index];
            long next = struct + sendBytes(request);
            SendWr.NEXT.set(struct, index + 1 < end ? next : 0);
            writeSend(struct, request);
            struct = next;
        }
        return block;
    }

    /** Returns how many receives the queue took. It is too long to be inlined, on purpose: see {@link Memory}. */
    int postReceives(ReceivePost function, long queue, WorkRequest[] requests, int first, int count) {
        assert first >= 0 && count >= 0 && first + count <= requests.length : count + " receives from " + first;
        if (count == 1 && requests[first].bufferCount() == 1) {
            // For the usual receive, setting up the loops would cost as much as the work in them.
            WorkRequest request = requests[first];
            long block = reserve(Long.BYTES + RECEIVE_BYTES + ENTRY_BYTES);
            long struct = block + Long.BYTES;
            RecvWr.WR_ID.set(struct, request.id);
            RecvWr.NEXT.set(struct, 0);
            RecvWr.SG_LIST.set(struct, struct + RECEIVE_BYTES);
            RecvWr.NUM_SGE.set(struct, 1);
            writeEntry(struct + RECEIVE_BYTES, request.address(0), request.length(0), request.localKey(0));
            return post(function, queue, block, 1);
        }
        int end = first + count;
        long bytes = Long.BYTES;
        for (int index = first; index < end; index++) {
            bytes += RECEIVE_BYTES + requests[index].bufferCount() * ENTRY_BYTES;
        }
        long block = reserve(bytes);
        long struct = block + Long.BYTES;
        for (int index = first; index < end; index++) {
            WorkRequest request = requests[index];
            long next = writeBuffers(struct + RECEIVE_BYTES, request);
            RecvWr.WR_ID.set(struct, request.id);
            RecvWr.NEXT.set(struct, index + 1 < end ? next : 0);
            RecvWr.SG_LIST.set(struct, struct + RECEIVE_BYTES);
            RecvWr.NUM_SGE.set(struct, request.bufferCount());
            struct = next;
        }
        return count == 0 ? 0 : post(function, queue, block, count);
    }

    private static int post(ReceivePost function, long queue, long block, int count) {
        ALL.set(JAVA_LONG_UNALIGNED, block, 0);
        int error = function.call(queue, block + Long.BYTES, block);
        return error == 0 ? count : takenBeforeRefusal(block, RecvWr.NEXT, error, false);
    }

    private static int post(long function, long queue, long block, int count, boolean followsOthers) {
        assert count > 0;
        ALL.set(JAVA_LONG_UNALIGNED, block, 0);
        int error = DataPath.postSend(function, queue, block + Long.BYTES, block);
        return error == 0 ? count : takenBeforeRefusal(block, SendWr.NEXT, error, followsOthers);
    }

    static int takenBeforeRefusal(long block, Struct.I64 link, int error, boolean followsOthers) {
        long refused = ALL.get(JAVA_LONG_UNALIGNED, block);
        int taken = 0;
        for (long struct = block + Long.BYTES; struct != refused; struct = link.get(struct)) {
            taken++;
        }
        if (refused == 0) {
            // Soft-RoCE does this when it has queued the requests and the kernel then refuses the doorbell.
            throw Failures.of(
                    Reason.DEVICE_FAILED,
                    "post",
                    Math.abs(error),
                    "the driver does not say which requests it took; close the queue pair");
        }
        // The checked layer has ruled out the other causes of ENOMEM: too many buffers or inline bytes. Old drivers
        // negate the number, or return -1 for everything.
        if (taken > 0 || followsOthers || Math.abs(error) == ENOMEM || error == -1) {
            return taken;
        }
        throw Failures.of(
                Reason.INVALID,
                "post",
                Math.abs(error),
                "the device refused the request; check the queue pair's state, and an atomic's alignment");
    }

    private static long sendBytes(SendRequest request) {
        return SEND_BYTES
                + (request.flags.has(SendFlags.INLINE)
                        ? ENTRY_BYTES + ((request.totalBytes() + Long.BYTES - 1) & -Long.BYTES)
                        : request.bufferCount() * ENTRY_BYTES);
    }

    private static void writeSend(long struct, SendRequest request) {
        long list = struct + SEND_BYTES;
        SendWr.WR_ID.set(struct, request.id);
        SendWr.SG_LIST.set(struct, list);
        SendWr.SEND_FLAGS.set(struct, request.flags.bits());
        if (request.flags.has(SendFlags.INLINE)) {
            int length = (int) request.totalBytes();
            MemorySegment.copy(request.inlineData, 0, ALL, JAVA_BYTE, list + ENTRY_BYTES, length);
            writeEntry(list, list + ENTRY_BYTES, length, 0);
            SendWr.NUM_SGE.set(struct, length == 0 ? 0 : 1);
        } else {
            writeBuffers(list, request);
            SendWr.NUM_SGE.set(struct, request.bufferCount());
        }
        // Written even when unused: Soft-RoCE refuses a bind unless it is zero.
        SendWr.IMM_DATA.set(struct, request.hasImmediate ? Integer.reverseBytes(request.immediate) : 0);
        SendWr.OPCODE.set(struct, writeOperands(struct, request));
    }

    /** Returns the {@code ibv_wr_opcode}. */
    private static int writeOperands(long struct, SendRequest request) {
        return switch (request.opcode) {
            case SEND -> writeMessage(struct, request);
            case WRITE ->
                writeRemote(struct, request, request.hasImmediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE);
            case READ -> writeRemote(struct, request, IBV_WR_RDMA_READ);
            case COMPARE_SWAP -> writeAtomic(struct, request, IBV_WR_ATOMIC_CMP_AND_SWP);
            case FETCH_ADD -> writeAtomic(struct, request, IBV_WR_ATOMIC_FETCH_AND_ADD);
            case BIND_WINDOW -> writeBind(struct, request);
            case INVALIDATE -> writeInvalidation(struct, request, IBV_WR_LOCAL_INV);
            case RECEIVE, RECEIVE_WRITE -> throw new IllegalArgumentException("a send queue takes no receives");
        };
    }

    private static int writeMessage(long struct, SendRequest request) {
        if (request.destination instanceof NativeAddressHandle destination) {
            SendWr.UD_AH.set(struct, destination.pointer());
            SendWr.UD_REMOTE_QPN.set(struct, request.destinationNumber);
            SendWr.UD_REMOTE_QKEY.set(struct, request.queueKey);
        }
        if (request.invalidates) {
            return writeInvalidation(struct, request, IBV_WR_SEND_WITH_INV);
        }
        return request.hasImmediate ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
    }

    private static int writeRemote(long struct, SendRequest request, int opcode) {
        SendWr.RDMA_REMOTE_ADDR.set(struct, request.remoteAddress);
        SendWr.RDMA_RKEY.set(struct, request.remoteKey);
        return opcode;
    }

    private static int writeAtomic(long struct, SendRequest request, int opcode) {
        SendWr.ATOMIC_REMOTE_ADDR.set(struct, request.remoteAddress);
        SendWr.ATOMIC_RKEY.set(struct, request.remoteKey);
        SendWr.ATOMIC_COMPARE_ADD.set(struct, request.compareOrAdd);
        SendWr.ATOMIC_SWAP.set(struct, request.swap);
        return opcode;
    }

    private static int writeInvalidation(long struct, SendRequest request, int opcode) {
        SendWr.INVALIDATE_RKEY.set(struct, request.remoteKey);
        return opcode;
    }

    private static int writeBind(long struct, SendRequest request) {
        SendWr.BIND_MW.set(struct, ((NativeWindow) requireNonNull(request.window)).pointer());
        SendWr.BIND_RKEY.set(struct, request.remoteKey);
        SendWr.BIND_MR.set(struct, ((NativeRegion) requireNonNull(request.boundRegion)).pointer);
        SendWr.BIND_ADDR.set(struct, request.remoteAddress);
        SendWr.BIND_LENGTH.set(struct, request.boundLength);
        SendWr.BIND_ACCESS_FLAGS.set(struct, Codes.access(request.boundRights));
        return IBV_WR_BIND_MW;
    }

    /** Returns the address after the list. */
    private static long writeBuffers(long list, WorkRequest request) {
        if (request.bufferCount() == 1) {
            writeEntry(list, request.address(0), request.length(0), request.localKey(0));
            return list + ENTRY_BYTES;
        }
        long entry = list;
        for (int buffer = 0; buffer < request.bufferCount(); buffer++) {
            writeEntry(entry, request.address(buffer), request.length(buffer), request.localKey(buffer));
            entry += ENTRY_BYTES;
        }
        return entry;
    }

    private static void writeEntry(long entry, long address, int length, int localKey) {
        Sge.ADDR.set(entry, address);
        Sge.LENGTH.set(entry, length);
        Sge.LKEY.set(entry, localKey);
    }
}
