package dev.verbatim.fastpath.job;

import java.util.List;

/** How one rank reaches the others. */
interface Membership {
    int rank();

    int size();

    /** Takes part in a step, and returns the values of an exchange by rank, or none for a barrier. */
    List<byte[]> collect(Step step, byte[] value, Deadline deadline, Waiter waiter);

    void leave();
}
