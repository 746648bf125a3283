package dev.verbatim.verbs;

/**
 * The sizes of a queue pair. A device may grant more than was asked for.
 *
 * @param sendDepth requests in the send queue
 * @param receiveDepth requests in the receive queue; 0 with a shared receive queue
 * @param sendScatterEntries buffers in one request of the send queue
 * @param receiveScatterEntries buffers in one receive
 * @param inlineBytes bytes in one inline request
 */
public record QueuePairCapacity(
        int sendDepth, int receiveDepth, int sendScatterEntries, int receiveScatterEntries, int inlineBytes) {
    /** Checks that no size is negative. */
    public QueuePairCapacity {
        Ranges.atLeast("the send depth", sendDepth, 0);
        Ranges.atLeast("the receive depth", receiveDepth, 0);
        Ranges.atLeast("the number of send scatter entries", sendScatterEntries, 0);
        Ranges.atLeast("the number of receive scatter entries", receiveScatterEntries, 0);
        Ranges.atLeast("the number of inline bytes", inlineBytes, 0);
    }
}
