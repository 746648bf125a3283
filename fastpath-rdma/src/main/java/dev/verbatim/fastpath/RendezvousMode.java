package dev.verbatim.fastpath;

/** How a sender prefers to move a large message. Memory that cannot be registered, on either side, is copied. */
public enum RendezvousMode {
    /** The receiver reads the source (RGET). */
    GET,
    /** The sender writes the destination (RPUT). */
    PUT,
    /** The bytes are copied through buffers, and nothing is registered or exposed. */
    COPY
}
