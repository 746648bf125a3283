package dev.verbatim.sim.render;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fabric.Transmission;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.sim.trace.TraceEvent;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** A trace as one HTML page. The run enters it only as JSON, which the page's script draws; never as markup. */
public final class HtmlTrace {
    private static final List<String> SCRIPTS = List.of("layout.js", "diagram.js", "controls.js");

    private HtmlTrace() {}

    public static void write(List<TraceEvent> events, long dropped, String title, Writer out) throws IOException {
        out.append(resource("page.html")).append("<style>\n").append(resource("page.css"));
        out.append("</style>\n<script id=\"trace\" type=\"application/json\">");
        out.append("{\"title\":" + quote(title) + ",\"dropped\":" + dropped + ",\"events\":[");
        String separator = "\n";
        for (TraceEvent event : events) {
            out.append(separator).append(row(event));
            separator = ",\n";
        }
        out.append("]}</script>\n<script type=\"module\">\n");
        for (String script : SCRIPTS) {
            out.append(resource(script));
        }
        out.append("</script>\n");
    }

    /** Returns the array that layout.js reads. The time is a string, as it may be too large for a double. */
    private static String row(TraceEvent event) {
        StringJoiner row = new StringJoiner(",", "[", "]")
                .add("\"" + event.nanos() + "\"")
                .add(quote(event.host()))
                .add(quote(event.describe()));
        if (event instanceof Transmission sent) {
            Port destination = sent.destination();
            row.add(quote(kindOf(sent.packet())))
                    .add(quote(sent.operation()))
                    .add(Integer.toString(sent.packet().psn))
                    .add(destination == null ? "null" : quote(destination.node.name))
                    .add(
                            sent.arrivalNanos() == Transmission.LOST
                                    ? "null"
                                    : Long.toString(sent.arrivalNanos() - sent.nanos()));
        } else if (event instanceof Note note) {
            row.add(quote(note.kind().name().toLowerCase(Locale.ROOT)));
        }
        return row.toString();
    }

    private static String kindOf(Packet packet) {
        return switch (packet.kind) {
            case SEND, WRITE, READ, COMPARE_SWAP, FETCH_ADD, READ_RESPONSE, ATOMIC_RESPONSE -> "packet";
            case ACK -> "ack";
            case NAK_NOT_READY, NAK_SEQUENCE, NAK_INVALID_REQUEST, NAK_ACCESS, NAK_OPERATION -> "nak";
        };
    }

    /** Without a {@code <} no text can end its script element, and in ASCII even half a surrogate pair encodes. */
    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int at = 0; at < text.length(); at++) {
            char each = text.charAt(at);
            if (each < ' ' || each > '~' || each == '"' || each == '\\' || each == '<') {
                json.append("\\u").append(HexFormat.of().toHexDigits(each));
            } else {
                json.append(each);
            }
        }
        return json.append('"').toString();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(HtmlTrace.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
