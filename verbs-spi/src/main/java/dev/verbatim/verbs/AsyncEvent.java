package dev.verbatim.verbs;

/**
 * Something that a device reports apart from any work request.
 *
 * @param kind what happened
 * @param subject the {@link QueuePair}, {@link CompletionQueue} or {@link SharedReceiveQueue} that it happened to; the
 *     {@link Device} for events of the device and its ports
 * @param port the port, for a port's event; otherwise 0
 */
public record AsyncEvent(Kind kind, AutoCloseable subject, int port) {
    /** The names are those of {@code ibv_event_type}, without the prefix. */
    public enum Kind {
        /** A completion queue overran, and is dead. */
        CQ_ERR,
        /** A queue pair failed, and no completion could say so. */
        QP_FATAL,
        /** A peer sent an invalid request; the queue pair is in ERR. */
        QP_REQ_ERR,
        /** A peer broke the access rules; the queue pair is in ERR. */
        QP_ACCESS_ERR,
        /** The first packet reached a queue pair in RTR. */
        COMM_EST,
        /** A queue pair in SQD has no more sends in flight. */
        SQ_DRAINED,
        /** A failed queue pair will take no more receives from its shared queue. */
        QP_LAST_WQE_REACHED,
        /** A shared receive queue failed. */
        SRQ_ERR,
        /** A shared receive queue fell below its armed limit. */
        SRQ_LIMIT_REACHED,
        /** The device failed. */
        DEVICE_FATAL,
        /** A port came up. */
        PORT_ACTIVE,
        /** A port went down. */
        PORT_ERR,
        /** A port has another LID. */
        LID_CHANGE,
        /** A port's table of partition keys changed. */
        PKEY_CHANGE,
        /** A port's GID table changed. */
        GID_CHANGE,
        /** A port has another subnet manager. */
        SM_CHANGE,
        /** The subnet manager asks a port's clients to register with it again. */
        CLIENT_REREGISTER
    }
}
