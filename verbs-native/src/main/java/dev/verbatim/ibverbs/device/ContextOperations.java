package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.DataPath;
import dev.verbatim.ibverbs.abi.Structs.Context;
import java.lang.foreign.MemorySegment;

/** A device driver's entry points for the data path, shared by all queues of the device. */
record ContextOperations(
        long postSend, ReceivePost postReceive, ReceivePost postSharedReceive, long poll, MemorySegment arm) {

    /** A driver's {@code post_recv} or {@code post_srq_recv}. */
    interface ReceivePost {
        int call(long queue, long first, long bad);
    }

    static ContextOperations of(long context) {
        long postSend = Context.POST_SEND.get(context);
        long postReceive = Context.POST_RECV.get(context);
        long postSharedReceive = Context.POST_SRQ_RECV.get(context);
        long poll = Context.POLL_CQ.get(context);
        DataPath.bind(postSend, postReceive, postSharedReceive, poll);
        return new ContextOperations(
                postSend,
                receivePost(postReceive),
                receivePost(postSharedReceive),
                poll,
                MemorySegment.ofAddress(Context.REQ_NOTIFY_CQ.get(context)));
    }

    private static ReceivePost receivePost(long function) {
        return (queue, first, bad) -> DataPath.postReceive(function, queue, first, bad);
    }
}
