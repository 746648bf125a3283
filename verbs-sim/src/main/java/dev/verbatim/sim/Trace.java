package dev.verbatim.sim;

import dev.verbatim.sim.render.TextTrace;
import dev.verbatim.sim.trace.Journal;
import dev.verbatim.sim.trace.TraceEvent;
import java.util.List;

/** The last events of a simulation, as they were when it was asked for them. All times in it are virtual. */
public final class Trace {
    private final List<TraceEvent> events;
    private final long dropped;

    Trace(Journal journal) {
        this.events = journal.events();
        this.dropped = journal.dropped();
    }

    /** Returns the number of events. */
    public int size() {
        return events.size();
    }

    /** Returns how many earlier events were not kept. */
    public long dropped() {
        return dropped;
    }

    /** Returns all events, one to a line. */
    public String text() {
        return text(events.size());
    }

    /** Returns the last events, one to a line. */
    public String text(int lastEvents) {
        return TextTrace.format(
                events.subList(events.size() - Math.clamp(lastEvents, 0, events.size()), events.size()));
    }
}
