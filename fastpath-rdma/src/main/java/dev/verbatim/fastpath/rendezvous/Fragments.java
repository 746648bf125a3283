package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.wire.Header;

/** The layout of a {@code FRAGMENT} packet's body: an offset in the message, then bytes. */
final class Fragments {
    static final int OFFSET_AT = Header.BYTES;
    static final int BYTES_AT = OFFSET_AT + Long.BYTES;

    private Fragments() {}

    /** Returns the most bytes of a message in one fragment. */
    static int capacity(Link link) {
        return link.packetBytes - BYTES_AT;
    }
}
