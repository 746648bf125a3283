package dev.verbatim.sim.render;

import dev.verbatim.sim.trace.Note;
import dev.verbatim.sim.trace.TraceEvent;
import java.util.List;
import java.util.Locale;

/** A trace as text: the virtual time in microseconds, the host, and what happened. */
public final class TextTrace {
    private TextTrace() {}

    public static String format(List<TraceEvent> events) {
        int width =
                events.stream().mapToInt(event -> event.host().length()).max().orElse(0);
        StringBuilder text = new StringBuilder();
        for (TraceEvent event : events) {
            text.append(String.format(Locale.ROOT, "%10d.%03d us  ", event.nanos() / 1000, event.nanos() % 1000))
                    .append(event.host())
                    .repeat(' ', width - event.host().length() + 2)
                    .append(event instanceof Note note && note.kind() == Note.Kind.FAULT ? "FAULT " : "")
                    .append(event.describe().lines().findFirst().orElse(""))
                    .append('\n');
        }
        return text.toString();
    }
}
