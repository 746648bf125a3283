package dev.verbatim.vbuf;

/** What a vbuf is used for. It decides what {@link Vbuf#post} does, and tells a completion's handler what has ended. */
public enum Role {
    /** Holds a packet to SEND. */
    SEND,
    /** Waits for a packet. */
    RECEIVE,
    /** Tracks a WRITE of a large message. */
    RENDEZVOUS_PUT,
    /** Tracks a READ of a large message. */
    RENDEZVOUS_GET,
    /** Tracks a WRITE to a peer's window. */
    ONE_SIDED_PUT,
    /** Tracks a READ from a peer's window. */
    ONE_SIDED_GET,
    /** Holds data of a collective operation: a WRITE if it has a remote range, and otherwise a SEND. */
    COLLECTIVE,
    /** A slot of a ring, to WRITE to the peer's ring. It comes from {@link VbufPool#ringSlot}, not from the free list. */
    RING_SLOT
}
