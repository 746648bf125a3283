package dev.verbatim.onesided.firehose;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Things by the window that they belong to, in the order of their adding, so that freeing one window visits no other's. */
final class ByWindow<T> {
    private final Map<Long, Set<T>> sets = new HashMap<>();

    void add(long window, T item) {
        sets.computeIfAbsent(window, _ -> new LinkedHashSet<>()).add(item);
    }

    void remove(long window, T item) {
        sets.computeIfPresent(window, (_, items) -> items.remove(item) && items.isEmpty() ? null : items);
    }

    /** Returns a copy. */
    List<T> of(long window) {
        return List.copyOf(sets.getOrDefault(window, Set.of()));
    }
}
