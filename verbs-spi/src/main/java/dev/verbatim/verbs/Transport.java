package dev.verbatim.verbs;

/** The service that a queue pair gives. */
public enum Transport {
    /** Reliable connection: every operation, in order, exactly once. */
    RC,
    /** Unreliable connection: SEND and WRITE; a message that loses a packet is dropped. */
    UC,
    /** Unreliable datagram: SEND of at most one MTU, to any peer. */
    UD
}
