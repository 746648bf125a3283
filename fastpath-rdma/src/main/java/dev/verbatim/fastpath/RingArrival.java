package dev.verbatim.fastpath;

/** How a receiver learns that a ring slot has been written. */
public enum RingArrival {
    /** By flags if every receiving queue pair says that it places data in order; otherwise by immediate data. */
    AUTO,
    /** By polling flags around the packet. On a device that places data out of order, this corrupts messages. */
    FLAGS,
    /** By the completion of a write with immediate data. */
    IMMEDIATE
}
