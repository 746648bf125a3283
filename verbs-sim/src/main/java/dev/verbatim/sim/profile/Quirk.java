package dev.verbatim.sim.profile;

/** A way in which some real device or system departs from the plain simulated one. More may be added. */
public enum Quirk {
    /** Queue pairs, completion queues and shared queues count against {@link DeviceProfile#pinLimitBytes()}. */
    PINS_QUEUES,
    /** A queue pair that asks for inline data is created, and granted none. */
    GRANTS_NO_INLINE,
    /** A SEND of up to 32 bytes on RC or UC reaches its buffer only when its completion is polled. */
    FILLS_SMALL_RECEIVES_AT_POLL,
    /** A failed device raises {@code DEVICE_FATAL}, flushes nothing, and refuses every query and step. It still closes. */
    DIES_WITHOUT_FLUSHING,
    /** An overrun raises {@code CQ_ERR}, and polls then find nothing rather than throwing. */
    REPORTS_OVERRUN_BY_EVENT_ONLY,
    /** Arming raises an event at once if completions are waiting. */
    NOTIFIES_OF_WAITING_COMPLETIONS,
    /** There is no UC. */
    NO_UNRELIABLE_CONNECTIONS,
    /** A queue pair that has left RESET cannot be used again: the step back acts as one to ERR. */
    NO_REUSE_AFTER_RESET,
    /** A queue pair that failed before it reached RTS takes no sends, so none can be flushed. */
    NO_SENDS_WITHOUT_RTS,
    /** There is no step to SQD. */
    NO_DRAINING,
    /** {@code COMM_EST} is never raised. */
    NO_ESTABLISHED_EVENT,
    /** {@code QP_LAST_WQE_REACHED} does not follow a step to ERR that the program takes. */
    NO_LAST_RECEIVE_EVENT,
    /** The acknowledgement timeout and the RNR delay are the device's own, whatever is set: 537 ms and 0.64 ms. */
    FIXED_TIMERS,
    /** A queue pair's remote rights restrict nothing; those of regions still do. */
    IGNORES_QUEUE_PAIR_RIGHTS,
    /** A window can be bound to a region that lacks {@code BIND_WINDOW}, and does not keep the region from closing. */
    UNCHECKED_BINDS,
    /** Atomics do not work through a window. */
    NO_ATOMICS_THROUGH_WINDOWS,
    /** A datagram of up to 4096 bytes is sent whatever the port's MTU, and lost if it is above that. */
    SENDS_DATAGRAMS_ABOVE_MTU,
    /** A shared mapping of a file cannot be registered for writing, unless it is on tmpfs or hugetlbfs, as since Linux 6.5. */
    REFUSES_FILE_MAPPINGS,
    /** Each host is in a subnet of its own, behind a router that link-local and RoCE v1 GIDs do not cross. */
    ROUTED,
    /** A port has no IP address, as on InfiniBand without IPoIB, so the connection manager cannot reach it. */
    NO_IP_ADDRESS,
    /** Every path needs a global route, as on an InfiniBand virtual function. */
    NEEDS_GLOBAL_ROUTE,
    /** A RoCE table lists another network namespace's address ahead of the port's own, as in a pod. */
    FOREIGN_GIDS
}
