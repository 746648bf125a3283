package dev.verbatim.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** Runs the rows' benchmarks and prints the ratios. */
public final class Report {
    private static final String JSON = "--json";
    private static final String QUICK = "--quick";
    private static final String AGAINST = "--against";
    private static final int BAD_USAGE = 2;
    // The compiler's choices differ from one JVM to the next.
    private static final int ROUNDS = 3;

    private final Map<Row, Samples> samples = new LinkedHashMap<>();

    private Report(List<Row> rows, int rounds) throws IOException {
        for (int round = 1; round <= rounds; round++) {
            for (Row row : rows) {
                System.err.println("bench: round " + round + " of " + rounds + ", " + row.key());
                samples.merge(row, PairedRun.measure(row), Samples::plus);
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean json = words.removeAll(List.of(JSON));
        boolean quick = words.removeAll(List.of(QUICK));
        boolean against = words.removeAll(List.of(AGAINST));
        for (String word : words) {
            if (Row.named(word).isEmpty()) {
                System.err.println("bench: '" + word + "' is not " + JSON + ", " + QUICK + ", " + AGAINST
                        + " or one of " + Row.ALL.stream().map(Row::key).toList());
                System.exit(BAD_USAGE);
            }
        }
        List<Row> rows = words.isEmpty()
                ? (against ? Row.AGAINST_COMMIT : Row.ALL)
                : words.stream()
                        .flatMap(word -> Row.named(word).stream())
                        .map(row -> against ? row.againstCommit() : row)
                        .distinct()
                        .toList();
        Report report = new Report(rows, quick ? 1 : ROUNDS);
        System.out.println(json ? report.json() : report.table());
    }

    private String json() {
        StringJoiner members = new StringJoiner(", ", "{", "}");
        samples.forEach((row, its) -> members.add(String.format(Locale.ROOT, "\"%s\": %.3f", row.key(), its.ratio())));
        return members.toString();
    }

    private String table() {
        StringJoiner lines = new StringJoiner(System.lineSeparator());
        lines.add("key                         work ns  baseline ns    ratio  goal");
        samples.forEach((row, its) -> lines.add(String.format(
                Locale.ROOT,
                "%-22s %12.1f %12.1f %8.2f  %s",
                row.key(),
                its.workNanos(),
                its.baselineNanos(),
                its.ratio(),
                row.verdict(its.ratio()))));
        return lines.toString();
    }
}
