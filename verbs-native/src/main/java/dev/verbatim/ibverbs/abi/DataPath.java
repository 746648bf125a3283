package dev.verbatim.ibverbs.abi;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Post, poll and arm. These are inline functions in C, so each takes the driver's function from {@link Structs.Context}.
 * None allocates.
 */
public final class DataPath {
    static final CFunction POST_SEND =
            CFunction.operation("int post_send(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **)");
    static final CFunction POST_RECV =
            CFunction.operation("int post_recv(struct ibv_qp *, struct ibv_recv_wr *, struct ibv_recv_wr **)");
    static final CFunction POST_SRQ_RECV =
            CFunction.operation("int post_srq_recv(struct ibv_srq *, struct ibv_recv_wr *, struct ibv_recv_wr **)");
    static final CFunction POLL_CQ = CFunction.operation("int poll_cq(struct ibv_cq *, int, struct ibv_wc *)");
    static final CFunction REQ_NOTIFY_CQ = CFunction.operation("int req_notify_cq(struct ibv_cq *, int)");

    // A send is not critical: Soft-RoCE rings its doorbell with a system call that may send the whole message, and the
    // collector must not wait for that.
    private static final InlineCache SEND_FUNCTIONS = new InlineCache(POST_SEND.link());
    private static final MethodHandle SEND = SEND_FUNCTIONS.invoker();
    // A receive only goes into a ring in user memory, and a poll only copies entries out of one. Both kinds of receive
    // take three pointers, so they share a handle.
    private static final InlineCache RECEIVE_FUNCTIONS = new InlineCache(POST_RECV.link(Linker.Option.critical(false)));
    private static final MethodHandle RECEIVE = RECEIVE_FUNCTIONS.invoker();
    private static final InlineCache POLL_FUNCTIONS = new InlineCache(POLL_CQ.link(Linker.Option.critical(false)));
    private static final MethodHandle POLL = POLL_FUNCTIONS.invoker();
    private static final MethodHandle ARM = REQ_NOTIFY_CQ.link();

    private DataPath() {}

    /** Readies a driver's functions for {@link #postSend}, {@link #postReceive} and {@link #poll}. */
    public static void bind(long postSend, long postReceive, long postSharedReceive, long poll) {
        SEND_FUNCTIONS.bind(postSend);
        RECEIVE_FUNCTIONS.bind(postReceive);
        RECEIVE_FUNCTIONS.bind(postSharedReceive);
        POLL_FUNCTIONS.bind(poll);
    }

    /** Posts a chain of sends; returns zero or an error number, with the refused request stored at {@code bad}. */
    public static int postSend(long function, long queue, long first, long bad) {
        try {
            return (int) SEND.invokeExact(function, queue, first, bad);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Does as {@link #postSend} does, with a driver's {@code post_recv} or {@code post_srq_recv}. */
    public static int postReceive(long function, long queue, long first, long bad) {
        try {
            return (int) RECEIVE.invokeExact(function, queue, first, bad);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Returns how many completions were stored, or a negative number for a failure. */
    public static int poll(long function, long cq, int limit, long completions) {
        try {
            return (int) POLL.invokeExact(function, cq, limit, completions);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Returns zero or an error number. */
    public static int arm(MemorySegment function, long cq, boolean solicitedOnly) {
        try {
            return (int) ARM.invokeExact(function, cq, solicitedOnly ? 1 : 0);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }
}
