package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.Structs.Context;
import java.lang.foreign.MemorySegment;

/** A device driver's entry points for the data path, shared by all queues of the device. */
record ContextOperations(
        MemorySegment postSend,
        MemorySegment postReceive,
        MemorySegment postSharedReceive,
        MemorySegment poll,
        MemorySegment arm) {
    static ContextOperations of(long context) {
        DataPath.bind(Context.POST_SEND.get(context), Context.POLL_CQ.get(context));
        return new ContextOperations(
                MemorySegment.ofAddress(Context.POST_SEND.get(context)),
                MemorySegment.ofAddress(Context.POST_RECV.get(context)),
                MemorySegment.ofAddress(Context.POST_SRQ_RECV.get(context)),
                MemorySegment.ofAddress(Context.POLL_CQ.get(context)),
                MemorySegment.ofAddress(Context.REQ_NOTIFY_CQ.get(context)));
    }
}
