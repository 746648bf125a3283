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
import dev.verbatim.verbs.Transport;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code verbatim conformance}. */
@Command(name = "conformance", description = "Holds a device to the verbs conformance suite. Nothing leaves its port.")
public final class ConformanceCommand extends ReportingCommand {
    @Option(names = "--filter", paramLabel = "TEXT", description = "Run only the cases whose name contains this.")
    private String filter = "";

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write the system, the device and each result to this file, as JSON.")
    private @Nullable Path file;

    @Override
    void run(Report report) {
        Platform platform = where.platform();
        Optional<DevicePort> port = where.device();
        List<ConformanceCase> cases = Conformance.casesMatching(filter);
        if (cases.isEmpty()) {
            throw new Misuse("Invalid value for option '--filter': no case has '" + filter + "' in its name");
        }
        report.key(
                        "version",
                        Objects.requireNonNullElse(
                                ConformanceCommand.class.getPackage().getImplementationVersion(), "(not packaged)"))
                .key("jdk", System.getProperty("java.vendor") + " " + Runtime.version())
                .key("filter", filter);
        platform.describe(report.line(""));
        report.both(
                "system",
                Stream.of("os.name", "os.version", "os.arch")
                        .map(System::getProperty)
                        .collect(Collectors.joining(" ")));
        // Once now, so that a file that cannot be written costs no run.
        save(report);
        try {
            runCases(platform, port, cases, report);
        } catch (RuntimeException | Error e) {
            save(report.key("error", Failure.describe(e)));
            throw e;
        }
        save(report);
    }

    private void runCases(Platform platform, Optional<DevicePort> port, List<ConformanceCase> cases, Report report) {
        List<CaseResult> results = new ArrayList<>();
        Tally tally;
        try {
            tally = platform.run(1, (host, _) -> {
                        if (!platform.isSimulated()) {
                            rdmaCoreVersion(Path.of("/proc/self/maps"))
                                    .ifPresent(version ->
                                            report.key("rdmaCore", version).row("rdma-core", version));
                        }
                        try (Device device = port.map(host::openDevice).orElseGet(host::openDevice)) {
                            describe(device, report);
                            return Conformance.run(device, cases, result -> {
                                results.add(result);
                                show(toText(result));
                            });
                        }
                    })
                    .results()
                    .getFirst();
        } catch (RuntimeException | Error e) {
            report.key("cases", toJson(results));
            throw e;
        }
        summarize(tally, results, report);
    }

    private void save(Report report) {
        if (file != null) {
            try {
                Files.writeString(file, report.toJson());
            } catch (IOException e) {
                throw new Failure("cannot write the report to " + file + ": " + e, e);
            }
        }
    }

    /** The name of the library that is loaded ends with the release, as in {@code libibverbs.so.1.14.44.0}. */
    static Optional<String> rdmaCoreVersion(Path mappings) {
        try {
            Matcher library = Pattern.compile("/libibverbs\\.so\\.1\\.\\d+\\.(\\d+\\.\\d+)")
                    .matcher(Files.readString(mappings, StandardCharsets.ISO_8859_1));
            return library.find() ? Optional.of(library.group(1)) : Optional.empty();
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    private static void describe(Device device, Report report) {
        report.key("device", device.devicePort().toString())
                .key("deviceInfo", DeviceListing.toJson(device.info()))
                .key(
                        "transports",
                        Stream.of(Transport.values())
                                .filter(device::supports)
                                .map(Transport::name)
                                .toList())
                .key("completionVectors", device.completionVectors())
                .key("pageBytes", device.host().pageBytes())
                .row("device", device.devicePort() + ", " + DeviceListing.identity(device.info()));
    }

    /** Adds the counts and the cases, and then fails if a case did. */
    static void summarize(Tally tally, List<CaseResult> results, Report report) {
        report.key("passed", tally.passed())
                .key("deviations", tally.deviations())
                .key("unsupported", tally.unsupported())
                .key("failed", tally.failed())
                .key("cases", toJson(results))
                .row(
                        "cases",
                        tally.total() + ": " + tally.passed() + " passed, " + tally.deviations() + " known deviations, "
                                + tally.unsupported() + " unsupported, " + tally.failed() + " failed");
        if (tally.failed() > 0) {
            throw new Failure(
                    tally.failed() + " of " + tally.total()
                            + " cases failed; run one again with --filter NAME, and send in the file that --report FILE writes");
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

    private static List<Map<String, Object>> toJson(List<CaseResult> results) {
        return results.stream().map(ConformanceCommand::toJson).toList();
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
