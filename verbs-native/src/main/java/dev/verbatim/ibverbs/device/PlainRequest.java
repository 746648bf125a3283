package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_SEND_INLINE;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.ibverbs.abi.DataPath;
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
        if (isEmpty()) {
            prepare();
        }
        long block = address();
        int flagBits = flags.bits();
        boolean inline = (flagBits & IBV_SEND_INLINE) != 0;
        SendWr.WR_ID.set(block + REQUEST, id);
        SendWr.OPCODE.set(block + REQUEST, opcode);
        SendWr.SEND_FLAGS.set(block + REQUEST, flagBits);
        SendWr.IMM_DATA.set(block + REQUEST, Integer.reverseBytes(immediate));
        SendWr.RDMA_REMOTE_ADDR.set(block + REQUEST, remoteAddress);
        SendWr.RDMA_RKEY.set(block + REQUEST, remoteKey);
        Sge.LENGTH.set(block + ENTRY, length);
        Sge.LKEY.set(block + ENTRY, region.localKey());
        ALL.set(JAVA_LONG_UNALIGNED, block, 0);
        if (inline) {
            // The driver would read the region itself, and crash if another thread had just freed it.
            Sge.ADDR.set(block + ENTRY, block + INLINE_DATA);
            MemorySegment.copy(region.memory, offset, ALL, block + INLINE_DATA, length);
        } else {
            Sge.ADDR.set(block + ENTRY, region.address() + offset);
        }
        int error = DataPath.postSend(function, queuePair, block + REQUEST, block);
        return error == 0 || RequestChain.takenBeforeRefusal(address(), SendWr.NEXT, error, false) == 1;
    }

    private void prepare() {
        long block = reserve(INLINE_DATA + inlineBytes);
        SendWr.SG_LIST.set(block + REQUEST, block + ENTRY);
        SendWr.NUM_SGE.set(block + REQUEST, 1);
    }
}
