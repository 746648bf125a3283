package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.WorkRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The unposted requests of a batch. The last builder counts only between {@link #commit()} and {@link #reopen()}, so a
 * request whose building throws is dropped whole rather than posted in part.
 */
final class PendingRequests<D extends RequestBuilder, R extends WorkRequest> {
    /** The builders' requests, in the array that drivers take. */
    final R[] requests;

    private final List<D> builders;
    private int first;
    private int end;

    PendingRequests(int capacity, Supplier<D> newBuilder, Function<D, R> requestOf, IntFunction<R[]> newArray) {
        this.builders = Stream.generate(newBuilder).limit(capacity).collect(Collectors.toCollection(ArrayList::new));
        this.requests = builders.stream().map(requestOf).toArray(newArray);
    }

    int first() {
        return first;
    }

    int size() {
        return end - first;
    }

    D get(int index) {
        return builders.get(first + index);
    }

    D start() {
        if (end == requests.length) {
            if (first == 0) {
                throw new IllegalStateException("the batch is full with " + end + " requests; post it first");
            }
            compact();
        }
        return builders.get(end);
    }

    D reopen() {
        if (size() == 0) {
            throw new IllegalStateException("the batch is empty; start a request first");
        }
        return builders.get(--end);
    }

    void commit() {
        end++;
    }

    void removeFirst(int count) {
        first += count;
        if (first == end) {
            first = 0;
            end = 0;
        }
    }

    private void compact() {
        for (int to = 0; to < size(); to++) {
            Collections.swap(builders, to, first + to);
            R moved = requests[first + to];
            requests[first + to] = requests[to];
            requests[to] = moved;
        }
        end -= first;
        first = 0;
    }
}
