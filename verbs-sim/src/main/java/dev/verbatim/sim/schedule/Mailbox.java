package dev.verbatim.sim.schedule;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of events for a program, which selectors can watch and which ends its host's idling.
 *
 * @param <T> the type of the events
 */
public final class Mailbox<T> {
    /** A driver whose readiness is that of a mailbox. */
    public interface Owner {
        Mailbox<?> mailbox();
    }

    final List<SimSelector.Watch> watches = new ArrayList<>(1);

    private final Activity activity;
    private final int capacity;
    private final ArrayDeque<T> events = new ArrayDeque<>(2);

    public Mailbox(Activity activity, int capacity) {
        this.activity = activity;
        this.capacity = capacity;
    }

    /** Returns false, and drops the event, if the mailbox is full. */
    public boolean offer(T event) {
        if (events.size() == capacity) {
            return false;
        }
        events.add(event);
        for (int i = 0; i < watches.size(); i++) {
            watches.get(i).becameReady();
        }
        activity.arrived();
        return true;
    }

    public @Nullable T poll() {
        return events.poll();
    }

    public void removeIf(Predicate<T> unwanted) {
        events.removeIf(unwanted);
    }

    boolean isEmpty() {
        return events.isEmpty();
    }
}
