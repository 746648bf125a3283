package dev.verbatim.fastpath.operation;

import java.util.ArrayDeque;
import java.util.Deque;

/** The operations of one channel that have ended and whose events are not yet delivered. */
public final class Outcomes {
    private final Deque<Operation> undelivered = new ArrayDeque<>(0);
    private final int maxPending;

    public Outcomes(int maxPending) {
        this.maxPending = maxPending;
    }

    /** Returns whether another may start. Undelivered events count against those that will add one, to bound the queue. */
    public boolean admits(int running, boolean byEvent) {
        return running + (byEvent ? undelivered.size() : 0) < maxPending;
    }

    public void end(Operation operation, boolean succeeded) {
        if (operation.end(succeeded)) {
            undelivered.add(operation);
        }
    }

    public boolean isEmpty() {
        return undelivered.isEmpty();
    }

    public Operation take() {
        return undelivered.remove();
    }
}
