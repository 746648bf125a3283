package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;

/** A queue pair. */
public interface QueuePairDriver extends ReceiveQueueDriver {
    /** Returns its number. */
    int number();

    /** Returns the sizes granted. */
    QueuePairCapacity capacity();

    /** Queries the state. */
    QueuePairState state();

    /** Takes a step that is legal, and has all the attributes required and no surplus one. */
    void modify(Transition transition);

    /** Returns whether the device promises to place each incoming WRITE in ascending order. */
    boolean placesDataInOrder();

    /** Posts to the send queue with one doorbell, under the contract of {@link #postReceives}. */
    int postSends(SendRequest[] requests, int first, int count);
}
