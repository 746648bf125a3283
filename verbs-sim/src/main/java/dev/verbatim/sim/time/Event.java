package dev.verbatim.sim.time;

/** Something that can happen at a virtual time. It is reused, and is on its timeline at most once. */
public abstract class Event {
    static final int NOT_SCHEDULED = -1;
    static final int SOONEST = -2;

    long dueNanos;
    long order;
    int position = NOT_SCHEDULED;

    /** Returns an event that runs the action. */
    public static Event of(Runnable action) {
        return new Event() {
            @Override
            protected void fire() {
                action.run();
            }
        };
    }

    protected abstract void fire();

    public final boolean isScheduled() {
        return position != NOT_SCHEDULED;
    }

    final boolean precedes(Event other) {
        return dueNanos != other.dueNanos ? dueNanos < other.dueNanos : order < other.order;
    }
}
