package dev.verbatim.cli.report;

import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The result of a command: keys for JSON, and labelled rows for people, each in the order given. */
public final class Report {
    private static final int LABEL_COLUMNS = 13;

    private final Map<String, Object> values = new LinkedHashMap<>();
    private final List<String> lines = new ArrayList<>();

    /** Adds a key. The value is a string, number or boolean, or a list or map of those. */
    public Report key(String key, Object value) {
        values.put(key, value);
        return this;
    }

    /** Adds a labelled row to the text. */
    public Report row(String label, Object text) {
        return line(label + " ".repeat(Math.max(1, LABEL_COLUMNS - label.length())) + text);
    }

    /** Adds a line to the text. */
    public Report line(String text) {
        lines.add(text);
        return this;
    }

    /** Adds a key, and a row that shows it the same way. */
    public Report both(String key, Object value) {
        return key(key, value).row(key, value);
    }

    /** Returns one line, so that the outputs of a launcher's ranks do not mingle. */
    public String toJson() {
        return new GsonBuilder().disableHtmlEscaping().create().toJson(values) + "\n";
    }

    public String toText() {
        return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
    }
}
