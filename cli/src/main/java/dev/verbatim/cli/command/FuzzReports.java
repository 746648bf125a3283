package dev.verbatim.cli.command;

import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.model.fuzz.Finding;
import dev.verbatim.model.fuzz.Survey;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code fuzz} and {@code replay} print. */
final class FuzzReports {
    private FuzzReports() {}

    static void describe(Survey survey, List<Finding> findings, Duration elapsed, Report report) {
        for (Finding finding : findings) {
            report.line(toText(finding.shrunk()))
                    .line(
                            finding.repeats()
                                    ? "Replay with: ./verbatim replay "
                                            + finding.shrunk().scenario().token()
                                    : "This seed took another course when it was run again, which is a bug of its own.")
                    .line("");
        }
        Map<String, Long> shares = new LinkedHashMap<>();
        survey.seedsByTarget().forEach((target, seeds) -> shares.put(target.label(), seeds));
        List<String> missed = survey.neverReached();
        report.key("seeds", survey.seeds())
                .key("targets", shares)
                .row(
                        "seeds",
                        survey.seeds()
                                + shares.entrySet().stream()
                                        .map(share -> ", " + share.getKey() + " " + share.getValue())
                                        .collect(Collectors.joining()))
                .both("faults", survey.faults())
                .key("paths", survey.paths())
                .key("neverReached", missed)
                .row(
                        "rare paths",
                        (survey.paths().size() - missed.size()) + " of "
                                + survey.paths().size() + " reached");
        missed.forEach(path -> report.row("", "never reached: " + path));
        report.both("digest", Units.hex(survey.digest()))
                .key("elapsedNanos", elapsed.toNanos())
                .both("failures", findings.size())
                .key("findings", findings.stream().map(FuzzReports::toJson).toList());
    }

    static String toText(Outcome outcome) {
        Target target = Target.of(outcome.scenario());
        return "Target " + target.label() + ": " + outcome.report().stripTrailing() + "\nSettings: "
                + target.settings(outcome.scenario().seed())
                + causes(outcome).stream().map(cause -> "\nCaused by: " + cause).collect(Collectors.joining());
    }

    /** The summary covers only what the target threw, which is often a model's verdict on a library's exception. */
    private static List<String> causes(Outcome outcome) {
        List<String> causes = new ArrayList<>();
        Throwable thrown = outcome.failure().map(Throwable::getCause).orElse(null);
        while (thrown != null && (thrown = thrown.getCause()) != null) {
            causes.add(String.valueOf(thrown.getMessage()));
        }
        return causes;
    }

    static Map<String, Object> toJson(Outcome outcome) {
        Scenario scenario = outcome.scenario();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("target", scenario.label());
        json.put("seed", scenario.seed());
        json.put("profile", scenario.profileName());
        json.put("failed", outcome.failed());
        json.put("summary", outcome.summary());
        json.put("causes", causes(outcome));
        json.put("steps", outcome.steps().stream().map(Object::toString).toList());
        json.put("faults", outcome.injections().stream().map(Object::toString).toList());
        json.put("digest", Units.hex(outcome.digest()));
        json.put("token", scenario.token());
        return json;
    }

    private static Map<String, Object> toJson(Finding finding) {
        Map<String, Object> json = toJson(finding.shrunk());
        json.put("repeats", finding.repeats());
        return json;
    }
}
