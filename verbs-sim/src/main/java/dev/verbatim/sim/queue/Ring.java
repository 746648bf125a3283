package dev.verbatim.sim.queue;

import static java.util.Objects.requireNonNull;

import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A queue of reused entries, addressed by an index that only grows. It allocates as it fills, so a deep queue that is
 * hardly used costs little.
 */
final class Ring<T> {
    private static final Object[] EMPTY = {};

    private final Supplier<T> factory;
    private @Nullable Object[] entries = EMPTY;
    private long head;
    private long tail;

    Ring(Supplier<T> factory) {
        this.factory = factory;
    }

    long head() {
        return head;
    }

    long tail() {
        return tail;
    }

    int size() {
        return (int) (tail - head);
    }

    @SuppressWarnings("unchecked") // Only the factory's entries are stored.
    T get(long index) {
        return (T) requireNonNull(entries[slotOf(index)]);
    }

    /** Appends an entry, which still holds whatever it last held. */
    T add() {
        T entry = vacancy();
        commit();
        return entry;
    }

    /** Returns the entry that {@link #commit()} will append. */
    T vacancy() {
        if (size() == entries.length) {
            grow();
        }
        if (entries[slotOf(tail)] == null) {
            entries[slotOf(tail)] = factory.get();
        }
        return get(tail);
    }

    void commit() {
        tail++;
    }

    /** Removes the oldest entry, which stays intact until the next {@link #add()}. */
    T remove() {
        assert head < tail;
        return get(head++);
    }

    void removeIf(Predicate<T> unwanted) {
        long kept = head;
        for (long index = head; index < tail; index++) {
            T entry = get(index);
            if (!unwanted.test(entry)) {
                entries[slotOf(index)] = entries[slotOf(kept)];
                entries[slotOf(kept++)] = entry;
            }
        }
        tail = kept;
    }

    void clear() {
        head = tail;
    }

    private int slotOf(long index) {
        return (int) index & (entries.length - 1);
    }

    private void grow() {
        @Nullable Object[] larger = new Object[Math.max(2, 2 * entries.length)];
        for (long index = head; index < tail; index++) {
            larger[(int) index & (larger.length - 1)] = get(index);
        }
        entries = larger;
    }
}
