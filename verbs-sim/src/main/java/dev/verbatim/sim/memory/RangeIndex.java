package dev.verbatim.sim.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An interval tree: it finds the ranges that share bytes with a given one. It is a treap, in the order of start, falling
 * length and age. An endpoint files hundreds of ranges as it opens, so adding allocates one object, and removing needs no
 * search.
 *
 * @param <T> what a range stands for
 */
@SuppressWarnings("ReferenceEquality") // Nodes have identity.
final class RangeIndex<T> {
    /** A range in the index, and a node of its tree. */
    static final class Range<T> {
        private final long start;
        private final long end;
        private final T value;
        private final int priority;

        /** The greatest end in its subtree. */
        private long reach;

        private @Nullable Range<T> parent;
        private @Nullable Range<T> left;
        private @Nullable Range<T> right;

        private Range(long start, long end, T value, int priority) {
            this.start = start;
            this.end = end;
            this.value = value;
            this.priority = priority;
            this.reach = end;
        }

        long start() {
            return start;
        }

        long length() {
            return end - start;
        }

        T value() {
            return value;
        }

        private boolean follows(long otherStart, long otherEnd) {
            return start != otherStart ? start > otherStart : end < otherEnd;
        }

        /** Returns whether its reach has changed. */
        private boolean measure() {
            long before = reach;
            reach = Math.max(end, Math.max(left == null ? end : left.reach, right == null ? end : right.reach));
            return reach != before;
        }
    }

    private @Nullable Range<T> root;
    private int lastPriority = 1;

    boolean isEmpty() {
        return root == null;
    }

    Range<T> add(long start, long length, T value) {
        Range<T> range = new Range<>(start, start + length, value, nextPriority());
        Range<T> parent = null;
        for (Range<T> node = root; node != null; node = node.follows(start, range.end) ? node.left : node.right) {
            node.reach = Math.max(node.reach, range.end);
            parent = node;
        }
        range.parent = parent;
        if (parent == null) {
            root = range;
        } else if (parent.follows(start, range.end)) {
            parent.left = range;
        } else {
            parent.right = range;
        }
        for (; parent != null && parent.priority < range.priority; parent = range.parent) {
            rotateUp(range, parent);
        }
        return range;
    }

    /** Removes a range, unless that has been done. */
    void remove(Range<T> range) {
        if (range.parent == null && range != root) {
            return;
        }
        while (range.left != null && range.right != null) {
            rotateUp(range.left.priority > range.right.priority ? range.left : range.right, range);
        }
        Range<T> above = range.parent;
        replace(range, range.left != null ? range.left : range.right);
        range.parent = null;
        range.left = null;
        range.right = null;
        while (above != null && above.measure()) {
            above = above.parent;
        }
    }

    /** Returns what overlaps, in the tree's order, as a list that must not be changed. */
    List<T> overlapping(long start, long length) {
        List<T> found = length > 0 ? collect(root, start, start + length, null) : null;
        return found == null ? List.of() : found;
    }

    /** Returns the oldest value of exactly this range that passes a test. */
    @Nullable
    T find(long start, long length, Predicate<T> test) {
        return find(root, start, start + length, test);
    }

    private @Nullable T find(@Nullable Range<T> top, long start, long end, Predicate<T> test) {
        for (Range<T> node = top; node != null && node.reach >= end; ) {
            if (node.start == start && node.end == end) {
                T older = find(node.left, start, end, test);
                if (older != null || test.test(node.value)) {
                    return older != null ? older : node.value;
                }
            }
            node = node.follows(start, end) ? node.left : node.right;
        }
        return null;
    }

    private @Nullable List<T> collect(@Nullable Range<T> top, long start, long end, @Nullable List<T> earlier) {
        List<T> found = earlier;
        for (Range<T> node = top; node != null && node.reach > start; node = node.right) {
            found = collect(node.left, start, end, found);
            if (node.start >= end) {
                break;
            }
            if (node.end > Math.max(start, node.start)) {
                found = found == null ? new ArrayList<>(2) : found;
                found.add(node.value);
            }
        }
        return found;
    }

    private void rotateUp(Range<T> child, Range<T> parent) {
        assert child.parent == parent;
        replace(parent, child);
        Range<T> between;
        if (parent.left == child) {
            between = child.right;
            parent.left = between;
            child.right = parent;
        } else {
            between = child.left;
            parent.right = between;
            child.left = parent;
        }
        if (between != null) {
            between.parent = parent;
        }
        parent.parent = child;
        child.reach = parent.reach;
        var _ = parent.measure();
    }

    private void replace(Range<T> old, @Nullable Range<T> successor) {
        Range<T> parent = old.parent;
        if (parent == null) {
            root = successor;
        } else if (parent.left == old) {
            parent.left = successor;
        } else {
            parent.right = successor;
        }
        if (successor != null) {
            successor.parent = parent;
        }
    }

    // Xorshift. Priorities shape the tree and decide no result.
    private int nextPriority() {
        lastPriority ^= lastPriority << 13;
        lastPriority ^= lastPriority >>> 17;
        lastPriority ^= lastPriority << 5;
        return lastPriority;
    }
}
