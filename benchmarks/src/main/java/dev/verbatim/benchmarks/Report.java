package dev.verbatim.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the rows' benchmarks and prints the ratios. */
public final class Report {
    private static final String JSON = "--json";
    private static final String QUICK = "--quick";
    private static final int BAD_USAGE = 2;

    /** The median time and the allocation of one operation. */
    private record Cost(double nanos, double bytes) {}

    private final boolean quick;
    private final Map<String, Cost> costs = new HashMap<>();

    private Report(boolean quick) {
        this.quick = quick;
    }

    public static void main(String[] arguments) throws RunnerException {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean json = words.removeAll(List.of(JSON));
        Report report = new Report(words.removeAll(List.of(QUICK)));
        for (String word : words) {
            if (Row.named(word).isEmpty()) {
                System.err.println("bench: '" + word + "' is not " + JSON + ", " + QUICK + " or one of "
                        + Row.ALL.stream().map(Row::key).toList());
                System.exit(BAD_USAGE);
            }
        }
        List<Row> rows = words.isEmpty()
                ? Row.ALL
                : words.stream()
                        .flatMap(word -> Row.named(word).stream())
                        .distinct()
                        .toList();
        System.out.println(json ? report.json(rows) : report.table(rows));
    }

    private String json(List<Row> rows) throws RunnerException {
        StringJoiner members = new StringJoiner(", ", "{", "}");
        for (Row row : rows) {
            members.add(String.format(Locale.ROOT, "\"%s\": %.3f", row.key(), ratio(row)));
        }
        return members.toString();
    }

    private String table(List<Row> rows) throws RunnerException {
        StringJoiner lines = new StringJoiner(System.lineSeparator());
        lines.add("key                  work ns  baseline ns    ratio  bytes/op  goal");
        for (Row row : rows) {
            Cost work = cost(row.work());
            lines.add(String.format(
                    Locale.ROOT,
                    "%-15s %12.1f %12.1f %8.2f %9.1f  %s",
                    row.key(),
                    work.nanos(),
                    cost(row.baseline()).nanos(),
                    ratio(row),
                    work.bytes(),
                    row.verdict(ratio(row))));
        }
        return lines.toString();
    }

    private double ratio(Row row) throws RunnerException {
        return cost(row.work()).nanos() / cost(row.baseline()).nanos();
    }

    private Cost cost(String benchmark) throws RunnerException {
        Cost known = costs.get(benchmark);
        if (known == null) {
            System.err.println("bench: measuring " + benchmark);
            known = measure(benchmark);
            costs.put(benchmark, known);
        }
        return known;
    }

    private Cost measure(String benchmark) throws RunnerException {
        RunResult result = new Runner(new OptionsBuilder()
                        .include(Pattern.quote("." + benchmark) + "$")
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .forks(quick ? 1 : 2)
                        .warmupIterations(4)
                        .warmupTime(TimeValue.milliseconds(750))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.milliseconds(quick ? 200 : 400))
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
        return new Cost(
                result.getPrimaryResult().getStatistics().getPercentile(50),
                requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                        .getStatistics()
                        .getPercentile(50));
    }
}
