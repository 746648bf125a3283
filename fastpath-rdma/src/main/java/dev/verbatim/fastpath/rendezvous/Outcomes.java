package dev.verbatim.fastpath.rendezvous;

import java.util.ArrayDeque;
import java.util.Deque;

/** The operations of one channel that have ended and whose events are not yet delivered. */
public final class Outcomes {
    private final Deque<Operation> undelivered = new ArrayDeque<>(0);
    private final int maxPending;
    private final boolean watched;

    public Outcomes(int maxPending, boolean checksHazards) {
        this.watched = checksHazards;
        this.maxPending = maxPending;
    }

    /** Returns whether another may start. Undelivered events count against those that will add one, to bound the queue. */
    public boolean admits(int running, boolean byEvent) {
        return running + (byEvent ? undelivered.size() : 0) < maxPending;
    }

    public void end(Operation operation, boolean succeeded) {
        if (operation.end(succeeded)) {
            undelivered.add(operation);
        } else {
            operation.giveBack();
        }
    }

    public boolean isEmpty() {
        return undelivered.isEmpty();
    }

    public Operation take() {
        undelivered.element().giveBack();
        return undelivered.remove();
    }

    public int size() {
        return undelivered.size();
    }

    /** Gives back the memory of one kind of operation, as the user has learnt in another way that those have ended. */
    public void giveBack(Class<? extends Operation> kind) {
        if (watched) {
            undelivered.stream().filter(kind::isInstance).forEach(Operation::giveBack);
        }
    }

    public void giveBackAll() {
        giveBack(Operation.class);
    }
}
