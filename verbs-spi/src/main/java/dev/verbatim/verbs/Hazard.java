package dev.verbatim.verbs;

/**
 * A mistake that real devices let pass in silence, and that a simulation reports. Code that does one of these on
 * purpose says so with {@link MemoryRegion#waive}, or waives it for the whole simulation. A later release
 * may add checks, and so fail a test that passes now.
 */
public enum Hazard {
    /** The source of a SEND, a WRITE, a channel's send or a put changed before it completed. */
    SOURCE_CHANGED,
    /** A host's own program changed memory while a peer's READ of it was in flight. */
    READ_TARGET_CHANGED,
    /** The buffer of a receive, a READ, an atomic or a get was written before it was filled. */
    DESTINATION_CHANGED,
    /** A receive shares bytes with another buffer that the device has yet to fill. */
    OVERLAPPING_DESTINATIONS,
    /** A region was closed, or its memory freed, while a request could still touch it. */
    MEMORY_RELEASED,
    /** A send queue is full and none of its requests is signalled, so no poll can ever free a slot. */
    SEND_QUEUE_STUCK,
    /** A completion queue got one completion more than it holds. */
    COMPLETION_OVERRUN,
    /** Something was still open at the end. */
    LEAK,
    /** A buffer or a message was written to after the program had released it. */
    USED_AFTER_RELEASE,
    /** Two threads were inside calls on one object that takes one thread at a time, such as an endpoint. */
    OVERLAPPING_CALLS
}
