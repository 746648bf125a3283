package dev.verbatim.fastpath.job;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** How one rank reaches the others. */
interface Membership {
    int rank();

    int size();

    /** Takes part in a step, and returns the values of an exchange by rank, or none for a barrier. */
    List<byte[]> collect(Step step, byte[] value, Deadline deadline, Waiter waiter);

    /**
     * Takes part in an exchange whose values have a part of equal length for each rank, and returns this rank's part of
     * each. The length is a multiple of 3.
     */
    default List<byte[]> deal(Step step, byte[] value, Deadline deadline, Waiter waiter) {
        int part = value.length / size();
        List<byte[]> values = collect(step, value, deadline, waiter);
        return IntStream.range(0, size())
                .mapToObj(other -> {
                    step.requireLength(other, values.get(other).length == value.length);
                    return Arrays.copyOfRange(values.get(other), rank() * part, (rank() + 1) * part);
                })
                .toList();
    }

    void leave();
}
