package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.transport.Rail;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A channel's control packets that wait for the device, in their byte form. Entries are reused. */
final class ControlQueue {
    private final Deque<Waiting> waiting = new ArrayDeque<>(0);
    private final Deque<Waiting> spare = new ArrayDeque<>(0);

    static final class Waiting {
        Rail rail;
        byte[] body;
        int length;

        private Waiting(Rail rail, int capacity) {
            this.rail = rail;
            this.body = new byte[capacity];
        }
    }

    int size() {
        return waiting.size();
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Adds a copy of the first bytes of an array. */
    void add(Rail rail, byte[] body, int length) {
        Waiting added = spare.isEmpty() ? new Waiting(rail, length) : spare.pop();
        if (added.body.length < length) {
            added.body = new byte[length];
        }
        System.arraycopy(body, 0, added.body, 0, length);
        added.rail = rail;
        added.length = length;
        waiting.add(added);
    }

    @Nullable
    Waiting first() {
        return waiting.peek();
    }

    void removeFirst() {
        spare.push(waiting.remove());
    }
}
