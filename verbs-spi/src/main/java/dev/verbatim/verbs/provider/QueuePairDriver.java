package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;

/** A queue pair. */
public interface QueuePairDriver extends ReceiveQueueDriver {
    /** Returns its number. */
    int number();

    /** Returns the sizes granted. */
    QueuePairCapacity capacity();

    /** Queries the state. */
    QueuePairState state();

    /** Returns the state and the attributes that have been set, as the device has them; by default, as they were given. */
    default Transition query(Transition given) {
        return given;
    }

    /** Takes a step that is legal, and has all the attributes required and no surplus one. */
    void modify(Transition transition);

    /** Returns whether the device promises to place each incoming WRITE in ascending order. */
    boolean placesDataInOrder();

    /** Posts to the send queue with one doorbell, under the contract of {@link #postReceives}. */
    int postSends(SendRequest[] requests, int first, int count);

    /**
     * Posts the usual request without a description in memory: a SEND, WRITE or READ of one buffer on RC, with no immediate
     * data. It does what {@link #postSends} would, except that the driver copies inline data itself, from the segment that
     * the region was registered with and through that segment's checks.
     *
     * @param length at least 1, and within the region
     * @param remoteAddress with the key, unused by a SEND
     * @return false if the queue is full
     */
    boolean postPlain(
            Opcode opcode,
            long id,
            SendFlags flags,
            RegionDriver region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey);

    /** Returns whether it implements {@link #postPlainWithImmediate}. If not, such requests come by {@link #postSends}. */
    default boolean takesPlainImmediates() {
        return false;
    }

    /** Does as {@link #postPlain} does, for a SEND or WRITE with immediate data, which is given in host order. */
    default boolean postPlainWithImmediate(
            Opcode opcode,
            long id,
            SendFlags flags,
            RegionDriver region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey,
            int immediate) {
        throw new UnsupportedOperationException("this driver takes immediate data only through postSends");
    }
}
