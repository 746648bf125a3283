package dev.verbatim.model.channel;

/** The kinds of memory that a user may hand to a channel. */
public enum MemoryKind {
    NATIVE,
    /** In an arena of its own, which is closed as soon as the channel has done with it. */
    SHORT_LIVED,
    READ_ONLY,
    HEAP,
    ARRAY,
    BYTE_BUFFER,
    CHRONICLE_BYTES
}
