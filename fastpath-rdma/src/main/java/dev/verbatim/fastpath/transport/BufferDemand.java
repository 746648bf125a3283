package dev.verbatim.fastpath.transport;

/** The buffers without which an endpoint could stall. */
public final class BufferDemand {
    /** Buffers that receives never take, so that a packet can always be sent. */
    public static final int SEND_RESERVE = 2;

    /** Receives on each rail, beyond its window, for the packets that cost no credit. */
    public static final int CONTROL_RESERVE = 4;

    /** Fragments of a copied message that may be on their way at once. */
    public static final int FRAGMENTS = 8;

    private BufferDemand() {}

    /** Returns the fewest buffers with which one channel works. */
    public static long least(boolean sharedReceives, int devices, int rails, int window) {
        return SEND_RESERVE + (sharedReceives ? devices : (long) rails * (window + CONTROL_RESERVE));
    }
}
