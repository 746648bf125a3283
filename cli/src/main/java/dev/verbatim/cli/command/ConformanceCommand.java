package dev.verbatim.cli.command;

import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.model.conformance.CaseResult;
import dev.verbatim.model.conformance.Conformance;
import dev.verbatim.model.conformance.ConformanceCase;
import dev.verbatim.model.conformance.Tally;
import dev.verbatim.model.conformance.Verdict;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code verbatim conformance}. */
@Command(name = "conformance", description = "Holds a device to the verbs conformance suite. Nothing leaves its port.")
public final class ConformanceCommand extends ReportingCommand {
    @Option(names = "--filter", paramLabel = "TEXT", description = "Run only the cases whose name contains this.")
    private String filter = "";

    @Override
    void run(Report report) {
        Platform platform = where.platform();
        Optional<DevicePort> port = where.device();
        List<ConformanceCase> cases = Conformance.casesMatching(filter);
        if (cases.isEmpty()) {
            throw new Misuse("Invalid value for option '--filter': no case has '" + filter + "' in its name");
        }
        List<CaseResult> results = new ArrayList<>();
        Tally tally = platform.run(1, (host, _) -> {
                    try (Device device = port.map(host::openDevice).orElseGet(host::openDevice)) {
                        Tally counted = Conformance.run(device, cases, result -> {
                            results.add(result);
                            show(toText(result));
                        });
                        platform.describe(report.line(""));
                        describe(device, report);
                        return counted;
                    }
                })
                .results()
                .getFirst();
        summarize(tally, results, report);
    }

    private static void describe(Device device, Report report) {
        report.key("device", device.devicePort().toString())
                .key("deviceInfo", DeviceListing.toJson(device.info()))
                .row("device", device.devicePort() + ", " + DeviceListing.identity(device.info()))
                .both(
                        "system",
                        Stream.of("os.name", "os.version", "os.arch")
                                .map(System::getProperty)
                                .collect(Collectors.joining(" ")));
    }

    /** Adds the counts and the cases, and then fails if a case did. */
    static void summarize(Tally tally, List<CaseResult> results, Report report) {
        report.key("passed", tally.passed())
                .key("deviations", tally.deviations())
                .key("unsupported", tally.unsupported())
                .key("failed", tally.failed())
                .key("cases", results.stream().map(ConformanceCommand::toJson).toList())
                .row(
                        "cases",
                        tally.total() + ": " + tally.passed() + " passed, " + tally.deviations() + " known deviations, "
                                + tally.unsupported() + " unsupported, " + tally.failed() + " failed");
        if (tally.failed() > 0) {
            throw new Failure(tally.failed() + " of " + tally.total()
                    + " cases failed; run one again with --filter NAME, and send in the output of --json");
        }
    }

    private static Report toText(CaseResult result) {
        String verdict = String.format(Locale.ROOT, "%-17s", Units.words(result.verdict()));
        return new Report()
                .line(verdict
                        + result.name()
                        + (result.deviations().isEmpty() ? "" : " " + result.deviations())
                        + (result.detail().isEmpty() ? "" : ": " + result.detail())
                        + (result.verdict() == Verdict.FAILED
                                ? " (source: " + result.source().description() + ")"
                                : ""));
    }

    private static Map<String, Object> toJson(CaseResult result) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", result.name());
        json.put("verdict", Units.words(result.verdict()));
        json.put("source", result.source().description());
        json.put("deviations", result.deviations());
        json.put("detail", result.detail());
        return json;
    }
}
