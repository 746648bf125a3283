package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.render.HtmlTrace;
import dev.verbatim.sim.render.PcapTrace;
import dev.verbatim.sim.render.TextTrace;
import dev.verbatim.sim.trace.TraceEvent;
import dev.verbatim.sim.trace.TraceRecorder;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The last events of a simulation, as they were when it was asked for them. All times in it are virtual. */
public final class Trace {
    private final List<TraceEvent> events;
    private final long dropped;

    Trace(TraceRecorder recorder) {
        this.events = recorder.events();
        this.dropped = recorder.dropped();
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

    /**
     * Writes one HTML page that needs no other file and no network: a sequence diagram of the events, which opens at
     * the failure if there is one. The title, names and notes are shown as plain text, whatever they contain.
     *
     * @throws IOException if the file cannot be created or replaced
     */
    public void writeHtml(Path file, String title) throws IOException {
        requireNonNull(title, "title");
        try (Writer out = Files.newBufferedWriter(file)) {
            HtmlTrace.write(events, dropped, title, out);
        }
    }

    /**
     * Writes the packets as RoCE v2 frames for Wireshark, also those of InfiniBand ports. Each is there as it left its
     * sender, with its payload, whether or not it arrived; virtual time 0 is the start of 1970.
     *
     * @throws IOException if the file cannot be created or replaced
     */
    public void writePcap(Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            PcapTrace.write(events, out);
        }
    }
}
