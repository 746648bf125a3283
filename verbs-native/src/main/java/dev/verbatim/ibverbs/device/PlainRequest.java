package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_READ;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.WorkStructs.SendWr;
import dev.verbatim.ibverbs.abi.WorkStructs.Sge;
import dev.verbatim.ibverbs.system.Scratch;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;

/**
 * A queue pair's request of one buffer, kept ready in C memory so that a post writes only what varies:
 *
 * <pre>
 * bad_wr | request | its scatter entry | inline bytes
 * </pre>
 */
final class PlainRequest {
    private static final long REQUEST = Long.BYTES;
    private static final long ENTRY = REQUEST + SendWr.STRUCT.size();
    private static final long INLINE_DATA = ENTRY + Sge.STRUCT.size();

    private final Scratch scratch = new Scratch();
    private final MemorySegment function;
    private final long queuePair;
    private final int inlineBytes;

    PlainRequest(MemorySegment function, long queuePair, int inlineBytes) {
        this.function = function;
        this.queuePair = queuePair;
        this.inlineBytes = inlineBytes;
    }

    /** Returns false if the queue is full. */
    boolean post(
            Opcode opcode,
            long id,
            SendFlags flags,
            NativeRegion region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey) {
        if (scratch.isEmpty()) {
            prepare();
        }
        long block = scratch.address();
        long address = region.address() + offset;
        int localKey = region.localKey();
        int flagBits = Codes.sendFlags(flags);
        if (flags.has(SendFlags.INLINE)) {
            // The driver would read the region itself, and crash if another thread had just freed it.
            address = block + INLINE_DATA;
            MemorySegment.copy(region.memory, offset, ALL, address, length);
        }
        SendWr.WR_ID.set(block + REQUEST, id);
        SendWr.OPCODE.set(block + REQUEST, code(opcode));
        SendWr.SEND_FLAGS.set(block + REQUEST, flagBits);
        SendWr.RDMA_REMOTE_ADDR.set(block + REQUEST, remoteAddress);
        SendWr.RDMA_RKEY.set(block + REQUEST, remoteKey);
        Sge.ADDR.set(block + ENTRY, address);
        Sge.LENGTH.set(block + ENTRY, length);
        Sge.LKEY.set(block + ENTRY, localKey);
        ALL.set(JAVA_LONG_UNALIGNED, block, 0);
        int error = DataPath.post(function, queuePair, block + REQUEST, block);
        return error == 0 || RequestChain.takenBeforeRefusal(block, SendWr.NEXT, error, false) == 1;
    }

    private void prepare() {
        long block = scratch.reserve(INLINE_DATA + inlineBytes);
        SendWr.SG_LIST.set(block + REQUEST, block + ENTRY);
        SendWr.NUM_SGE.set(block + REQUEST, 1);
    }

    private static int code(Opcode opcode) {
        return opcode == Opcode.WRITE ? IBV_WR_RDMA_WRITE : opcode == Opcode.READ ? IBV_WR_RDMA_READ : IBV_WR_SEND;
    }

    void free() {
        scratch.free();
    }
}
