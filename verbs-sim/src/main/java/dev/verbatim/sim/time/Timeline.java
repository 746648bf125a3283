package dev.verbatim.sim.time;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The clock and a binary heap of events, which know their own place in it so that moving or cancelling one allocates
 * nothing. Events that are due together fire in the order in which they were scheduled.
 */
public final class Timeline {
    public static final long NEVER = Long.MAX_VALUE;

    private Event[] heap = new Event[64];
    private int size;
    // An event that precedes all in the heap. A chain of events, each scheduled by the last, never touches the heap.
    private @Nullable Event soonest;
    private long scheduledCount;
    private long nowNanos;

    public long now() {
        return nowNanos;
    }

    /** Returns how often anything has been scheduled, which tells whether the simulation has moved. */
    public long scheduledCount() {
        return scheduledCount;
    }

    public long nextDue() {
        return soonest != null ? soonest.dueNanos : size == 0 ? NEVER : heap[0].dueNanos;
    }

    /** Returns the time after a delay, or {@link #NEVER} if that overflows. */
    public long after(long delayNanos) {
        return nowNanos + Math.clamp(delayNanos, 0, NEVER - nowNanos);
    }

    /** Schedules the event, or moves it. A time in the past means now. */
    public void schedule(Event event, long dueNanos) {
        cancel(event);
        if (dueNanos == NEVER) {
            return;
        }
        event.dueNanos = Math.max(dueNanos, nowNanos);
        event.order = scheduledCount++;
        Event rival = soonest;
        if (rival == null ? size > 0 && heap[0].dueNanos <= event.dueNanos : rival.dueNanos <= event.dueNanos) {
            push(event);
            return;
        }
        if (rival != null) {
            push(rival);
        }
        soonest = event;
        event.position = Event.SOONEST;
    }

    private void push(Event event) {
        if (size == heap.length) {
            heap = Arrays.copyOf(heap, 2 * size);
        }
        siftUp(size++, event);
    }

    /** Schedules the event unless it is due by then already. */
    public void scheduleBy(Event event, long dueNanos) {
        if (!event.isScheduled() || event.dueNanos > dueNanos) {
            schedule(event, dueNanos);
        }
    }

    public void cancel(Event event) {
        int position = event.position;
        if (position == Event.NOT_SCHEDULED) {
            return;
        }
        event.position = Event.NOT_SCHEDULED;
        if (position == Event.SOONEST) {
            soonest = null;
        } else if (position < --size) {
            Event last = heap[size];
            siftDown(position, last);
            if (last.position == position) {
                siftUp(position, last);
            }
        }
    }

    /** Moves the clock to the next event and fires it; returns false if there is none. */
    public boolean fireNext() {
        if (soonest == null && size == 0) {
            return false;
        }
        Event event = soonest != null ? soonest : heap[0];
        assert event.dueNanos >= nowNanos : "time would go back";
        cancel(event);
        nowNanos = event.dueNanos;
        event.fire();
        return true;
    }

    /** Moves the clock across a stretch in which no event is due. */
    public void skipTo(long nanos) {
        nowNanos = Math.clamp(nanos, nowNanos, nextDue());
    }

    private void siftUp(int start, Event event) {
        int position = start;
        while (position > 0 && event.precedes(heap[(position - 1) / 2])) {
            place(position, heap[(position - 1) / 2]);
            position = (position - 1) / 2;
        }
        place(position, event);
    }

    private void siftDown(int start, Event event) {
        int position = start;
        for (int child; (child = 2 * position + 1) < size; position = child) {
            if (child + 1 < size && heap[child + 1].precedes(heap[child])) {
                child++;
            }
            if (!heap[child].precedes(event)) {
                break;
            }
            place(position, heap[child]);
        }
        place(position, event);
    }

    private void place(int position, Event event) {
        heap[position] = event;
        event.position = position;
    }
}
