package dev.verbatim.cli.command;

import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.cli.traffic.Findings;
import dev.verbatim.cli.traffic.Payloads;
import dev.verbatim.cli.traffic.Plan;
import dev.verbatim.cli.traffic.Share;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.verbs.DevicePort;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.HdrHistogram.Histogram;

/** Reports a finished run of {@code pingpong}, {@code stream} or {@code alltoall}. */
final class TrafficReport {
    private static final String VIRTUAL = "virtual time, which orders events and is no prediction of speed";
    private static final List<String> PATH_NAMES = List.of("ring", "send/receive", "RDMA read", "RDMA write", "copy");
    private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9");

    private final Report report;
    private final Platform platform;
    private final Platform.Outcome<Findings> outcome;
    private final Findings findings;

    TrafficReport(Report report, Platform platform, Platform.Outcome<Findings> outcome) {
        this.report = report;
        this.platform = platform;
        this.outcome = outcome;
        this.findings = outcome.results().getFirst();
    }

    void write() {
        platform.describe(report);
        setting();
        messages();
        report.key("virtualTime", platform.isSimulated())
                .both("clock", platform.isSimulated() ? VIRTUAL : "real time")
                .key("elapsedNanos", findings.elapsedNanos());
        if (findings.plan().kind() == Plan.Kind.PINGPONG) {
            findings.roundTripNanos().ifPresent(this::latency);
        } else {
            rates();
        }
        long payloads = findings.payloadHash();
        report.key("payloadHash", Units.hex(payloads))
                .both("seed", findings.plan().seed())
                .both("digest", Units.hex(outcome.trace().stream().reduce(payloads, Payloads::fold)));
    }

    private void setting() {
        List<String> devices =
                findings.devices().stream().map(DevicePort::toString).toList();
        int ranks = findings.shares().size();
        report.key("devices", devices)
                .key("rails", findings.rails())
                .row(
                        "devices",
                        String.join(", ", devices) + (findings.rails() == 1 ? "" : " (" + findings.rails() + " rails)"))
                .key("ranks", ranks);
        if (outcome.results().size() < ranks) {
            report.key("rank", findings.rank()).row("rank", findings.rank() + " of " + ranks);
        } else if (findings.plan().kind() == Plan.Kind.ALLTOALL) {
            report.row("ranks", ranks);
        }
    }

    private void messages() {
        Plan plan = findings.plan();
        String repeats = switch (plan.kind()) {
            case PINGPONG -> plan.count() == 1 ? " in 1 round trip" : " in " + plan.count() + " round trips";
            case STREAM -> "";
            case ALLTOALL -> plan.count() == 1 ? " in 1 round" : " in " + plan.count() + " rounds";
        };
        report.key("size", plan.size())
                .key("count", plan.count())
                .key("messages", findings.messages())
                .key("verified", true)
                .row(
                        "messages",
                        findings.messages() + " of " + Units.bytes((double) plan.size()) + repeats
                                + ", every byte verified");
        StringJoiner paths = new StringJoiner(", ");
        for (int index = 0; index < Share.PATHS.size(); index++) {
            Counter path = Share.PATHS.get(index);
            report.key(path.label(), findings.sentBy(path));
            paths.add(PATH_NAMES.get(index) + " " + findings.sentBy(path));
        }
        report.row("by path", paths);
    }

    private void latency(Histogram roundTrips) {
        Map<String, Long> nanos = new LinkedHashMap<>();
        nanos.put("min", roundTrips.getMinValue());
        for (String percentile : PERCENTILES) {
            nanos.put("p" + percentile, roundTrips.getValueAtPercentile(Double.parseDouble(percentile)));
        }
        nanos.put("max", roundTrips.getMaxValue());
        StringJoiner text = new StringJoiner(", ", "round trip ", clockMark());
        nanos.forEach((name, value) -> text.add(name + " " + Units.nanos(value.doubleValue())));
        report.key("roundTripNanos", nanos).row("latency", text);
    }

    private void rates() {
        double perSecond = findings.messages() * 1e9 / Math.max(1, findings.elapsedNanos());
        double bytesPerSecond = perSecond * findings.plan().size();
        report.key("bytesPerSecond", Math.round(bytesPerSecond))
                .key("messagesPerSecond", Math.round(perSecond * 100) / 100.0)
                .row("bandwidth", Units.bytes(bytesPerSecond) + "/s" + clockMark())
                .row(
                        "message rate",
                        String.format(Locale.ROOT, perSecond < 100 ? "%.2f/s" : "%.0f/s", perSecond) + clockMark());
    }

    private String clockMark() {
        return platform.isSimulated() ? " (virtual)" : "";
    }
}
