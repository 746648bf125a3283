package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds numbered items until those before them have come and gone. Numbers wrap, so only differences are compared.
 *
 * @param <T> the items
 */
final class ReorderBuffer<T> {
    private final List<@Nullable T> items;
    private final int capacity;
    private int first;
    private int missing;

    ReorderBuffer(int capacity, int origin) {
        this.capacity = capacity;
        this.items = new ArrayList<>(Collections.<@Nullable T>nCopies(Integer.highestOneBit(2 * capacity - 1), null));
        this.first = origin;
        this.missing = origin;
    }

    /** Returns the number of the item that leaves next. */
    int first() {
        return first;
    }

    /** Returns the number after those that {@link #advance} has passed. */
    int missing() {
        return missing;
    }

    /** Throws unless a number may come now. */
    void check(int sequence) {
        int ahead = sequence - first;
        Wire.require(
                ahead >= 0 && ahead < capacity && items.get(indexOf(sequence)) == null,
                "a sequence number that is repeated or outside its window");
    }

    void put(int sequence, T item) {
        items.set(indexOf(sequence), item);
    }

    /** Returns each item once, as soon as all before it are there; null at a gap. */
    @Nullable
    T advance() {
        T item = missing - first < capacity ? items.get(indexOf(missing)) : null;
        if (item != null) {
            missing++;
        }
        return item;
    }

    @Nullable
    T peek() {
        return items.get(indexOf(first));
    }

    void removeFirst() {
        items.set(indexOf(first++), null);
    }

    /** Returns what it holds, in order. */
    Stream<T> stream() {
        return IntStream.range(0, capacity)
                .mapToObj(ahead -> Stream.ofNullable(items.get(indexOf(first + ahead))))
                .flatMap(item -> item);
    }

    /** Keeps the run of items at the front that pass a test, and hands over the rest. */
    void truncate(Predicate<T> keep, Consumer<T> removed) {
        boolean keeping = true;
        for (int ahead = 0; ahead < capacity; ahead++) {
            int index = indexOf(first + ahead);
            T item = items.get(index);
            keeping = keeping && item != null && keep.test(item);
            if (!keeping && item != null) {
                items.set(index, null);
                removed.accept(item);
            }
        }
    }

    private int indexOf(int sequence) {
        return sequence & (items.size() - 1);
    }
}
