package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_SEND_INLINE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_RDMA_READ;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.Memory;
import dev.verbatim.ibverbs.abi.WorkStructs.SendWr;
import dev.verbatim.ibverbs.abi.WorkStructs.Sge;
import dev.verbatim.ibverbs.system.Scratch;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;

/**
 * A queue pair's request of one buffer, kept ready in C memory so that a post writes only what varies:
 *
 * <pre>
 * bad_wr | request | its scatter entry | inline bytes
 * </pre>
 */
final class PlainRequest extends Scratch {
    private static final long REQUEST = Long.BYTES;
    private static final long ENTRY = REQUEST + SendWr.STRUCT.size();
    private static final long INLINE_DATA = ENTRY + Sge.STRUCT.size();

    private final long function;
    private final long queuePair;
    private final int inlineBytes;

    PlainRequest(long function, long queuePair, int inlineBytes) {
        this.function = function;
        this.queuePair = queuePair;
        this.inlineBytes = inlineBytes;
    }

    /** Takes an {@code ibv_wr_opcode}, and immediate data in host order. Returns false if the queue is full. */
    boolean post(
            int opcode,
            long id,
            SendFlags flags,
            NativeRegion region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey,
            int immediate) {
        if ((flags.bits() & IBV_SEND_INLINE) != 0) {
            return postInline(opcode, id, flags, region, offset, length, remoteAddress, remoteKey, immediate);
        }
        long block = isEmpty() ? prepare() : address();
        SendWr.WR_ID.set(block + REQUEST, id);
        SendWr.OPCODE.set(block + REQUEST, opcode);
        SendWr.SEND_FLAGS.set(block + REQUEST, flags.bits());
        SendWr.IMM_DATA.set(block + REQUEST, Integer.reverseBytes(immediate));
        SendWr.RDMA_REMOTE_ADDR.set(block + REQUEST, remoteAddress);
        SendWr.RDMA_RKEY.set(block + REQUEST, remoteKey);
        Sge.ADDR.set(block + ENTRY, region.address() + offset);
        Sge.LENGTH.set(block + ENTRY, length);
        Sge.LKEY.set(block + ENTRY, region.localKey());
        int error = DataPath.postSend(function, queuePair, block + REQUEST, block);
        return error == 0 || isTakenDespite(error);
    }

    /** Every small message comes this way. It is too long to be inlined, on purpose: see {@link Memory}. */
    private boolean postInline(
            int opcode,
            long id,
            SendFlags flags,
            NativeRegion region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey,
            int immediate) {
        assert opcode != IBV_WR_RDMA_READ && flags.has(SendFlags.INLINE) : "not an inline request: " + flags;
        assert length > 0 && length <= inlineBytes : length + " bytes cannot go inline";
        assert offset >= 0 && offset + length <= region.memory.byteSize() : offset + " is outside the region";
        long block = isEmpty() ? prepare() : address();
        // The driver would read the region itself, and crash if another thread had just freed it.
        MemorySegment.copy(region.memory, JAVA_BYTE, offset, ALL, JAVA_BYTE, block + INLINE_DATA, length);
        SendWr.WR_ID.set(block + REQUEST, id);
        SendWr.OPCODE.set(block + REQUEST, opcode);
        SendWr.SEND_FLAGS.set(block + REQUEST, flags.bits());
        SendWr.IMM_DATA.set(block + REQUEST, Integer.reverseBytes(immediate));
        SendWr.RDMA_REMOTE_ADDR.set(block + REQUEST, remoteAddress);
        SendWr.RDMA_RKEY.set(block + REQUEST, remoteKey);
        Sge.ADDR.set(block + ENTRY, block + INLINE_DATA);
        Sge.LENGTH.set(block + ENTRY, length);
        Sge.LKEY.set(block + ENTRY, region.localKey());
        int error = DataPath.postSend(function, queuePair, block + REQUEST, block);
        return error == 0 || isTakenDespite(error);
    }

    private long prepare() {
        long block = reserve(INLINE_DATA + inlineBytes);
        SendWr.SG_LIST.set(block + REQUEST, block + ENTRY);
        SendWr.NUM_SGE.set(block + REQUEST, 1);
        return block;
    }

    private boolean isTakenDespite(int error) {
        try {
            return RequestChain.takenBeforeRefusal(address(), SendWr.NEXT, error, false) == 1;
        } finally {
            // A later failure that names no request must not find this one. Drivers write bad_wr only when they fail.
            ALL.set(JAVA_LONG_UNALIGNED, address(), 0);
        }
    }
}
