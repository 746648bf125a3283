package dev.verbatim.onesided.heap;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinBudget;
import org.jspecify.annotations.Nullable;

/**
 * The free ranges of a heap, in a treap by offset. Each node knows the longest block that fits below it at each
 * alignment, so the first fit takes logarithmic time however many holes are too short.
 */
final class Holes {
    private static final int ALIGNMENTS = Long.numberOfTrailingZeros(PinBudget.PAGE_BYTES) + 1;
    private static final long[] NO_ROOM = new long[ALIGNMENTS];

    /** A free range, which is never empty. */
    record Hole(long start, long end) {
        long alignedStart(int shift) {
            return (start + (1L << shift) - 1) & -(1L << shift);
        }

        long room(int shift) {
            return Math.max(0, end - alignedStart(shift));
        }
    }

    private static final class Node {
        final Hole hole;
        final long priority;
        final long[] longest = new long[ALIGNMENTS];

        @Nullable
        Node left;

        @Nullable
        Node right;

        Node(Hole hole) {
            this.hole = hole;
            // Offsets are regular, and the shape of the tree must not be.
            long mixed = (hole.start ^ hole.start >>> 31) * 0x9E37_79B9_7F4A_7C15L;
            this.priority = (mixed ^ mixed >>> 32) * 0xD6E8_FEB8_6659_FD93L;
        }
    }

    private @Nullable Node root;

    /** Returns the longest block that fits at an alignment of {@code 1 << shift}. */
    long longest(int shift) {
        return longest(root, shift);
    }

    /** Returns the lowest hole with room for a block, which must be no longer than the longest. */
    Hole firstFit(long bytes, int shift) {
        Node node = requireNonNull(root);
        while (longest(node.left, shift) >= bytes || node.hole.room(shift) < bytes) {
            node = requireNonNull(longest(node.left, shift) >= bytes ? node.left : node.right);
        }
        return node.hole;
    }

    /** Returns the last hole that starts at or before an offset. */
    @Nullable
    Hole floor(long offset) {
        Hole found = null;
        for (Node node = root; node != null; node = node.hole.start <= offset ? node.right : node.left) {
            found = node.hole.start <= offset ? node.hole : found;
        }
        return found;
    }

    /** Adds a range, unless it is empty. */
    void add(long start, long end) {
        if (start < end) {
            root = insert(root, new Node(new Hole(start, end)));
        }
    }

    void remove(Hole hole) {
        root = remove(requireNonNull(root), hole);
    }

    /** Returns how many nodes any call visits at most. */
    int depth() {
        return depth(root);
    }

    private static int depth(@Nullable Node node) {
        return node == null ? 0 : 1 + Math.max(depth(node.left), depth(node.right));
    }

    private static Node insert(@Nullable Node node, Node added) {
        if (node == null) {
            return summed(added);
        }
        if (added.hole.start < node.hole.start) {
            Node child = insert(node.left, added);
            if (child.priority > node.priority) {
                node.left = child.right;
                child.right = summed(node);
                return summed(child);
            }
            node.left = child;
        } else {
            Node child = insert(node.right, added);
            if (child.priority > node.priority) {
                node.right = child.left;
                child.left = summed(node);
                return summed(child);
            }
            node.right = child;
        }
        return summed(node);
    }

    private static @Nullable Node remove(Node node, Hole hole) {
        if (hole.start == node.hole.start) {
            return join(node.left, node.right);
        }
        if (hole.start < node.hole.start) {
            node.left = remove(requireNonNull(node.left), hole);
        } else {
            node.right = remove(requireNonNull(node.right), hole);
        }
        return summed(node);
    }

    private static @Nullable Node join(@Nullable Node low, @Nullable Node high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        if (low.priority > high.priority) {
            low.right = join(low.right, high);
            return summed(low);
        }
        high.left = join(low, high.left);
        return summed(high);
    }

    private static Node summed(Node node) {
        long[] left = node.left == null ? NO_ROOM : node.left.longest;
        long[] right = node.right == null ? NO_ROOM : node.right.longest;
        for (int shift = 0; shift < ALIGNMENTS; shift++) {
            node.longest[shift] = Math.max(node.hole.room(shift), Math.max(left[shift], right[shift]));
        }
        return node;
    }

    private static long longest(@Nullable Node node, int shift) {
        return node == null ? 0 : node.longest[shift];
    }
}
