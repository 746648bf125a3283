package dev.verbatim.cli.run;

import dev.verbatim.cli.report.Report;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.Hazard;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Gathers what the seeds of one command line find. It tells each thing once, as it comes, and keeps it for the report. */
public final class RunLog {
    private final Consumer<String> tell;
    private final Map<Hazard, Map<String, Object>> hazards = new EnumMap<>(Hazard.class);
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Map<Fault, Long> strikes = new EnumMap<>(Fault.class);
    private long seeds;
    private long calls;

    public RunLog(Consumer<String> tell) {
        this.tell = tell;
    }

    public void onHazard(String host, Hazard hazard, String description) {
        hazards.computeIfAbsent(hazard, _ -> {
                    tell.accept("warning: " + hazard + " on " + host + ": " + description);
                    return object("hazard", hazard.name(), "host", host, "description", description);
                })
                .merge("count", 1L, (count, _) -> (Long) count + 1);
    }

    public void add(RunResult result) {
        seeds++;
        calls += result.endings().stream().mapToLong(RunResult.Ending::calls).sum();
        result.injections().forEach(strike -> strikes.merge(strike.fault(), 1L, Long::sum));
        result.warnings().forEach(this::warn);
    }

    public void warn(String warning) {
        if (warnings.add(warning)) {
            tell.accept("warning: " + warning);
        }
    }

    /** Says what a pass has not tested. */
    public void tellPass(RunResult last) {
        RunPlan plan = last.plan();
        boolean hasFaults = !plan.faults().faults().equals(Faults.none());
        if (calls == 0 && (hasFaults || seeds > 1 || plan.hazards() == RunPlan.Hazards.FAIL)) {
            warn("no command used a device, so nothing was tested");
        } else if (hasFaults && strikes.isEmpty()) {
            last.untested().forEach(this::warn);
        } else if (seeds > 1) {
            List<Fault> missed = plan.faults().faults().random().stream()
                    .filter(kind -> !strikes.containsKey(kind))
                    .toList();
            if (!missed.isEmpty()) {
                warn("these faults never struck: " + missed);
            }
        }
        if (seeds > 1) {
            long total = strikes.values().stream().mapToLong(Long::longValue).sum();
            tell.accept(seeds + " seeds passed, with " + total + " faults"
                    + (hazards.isEmpty() ? "" : ", but with the hazards above, which --hazards fail would not allow"));
        }
    }

    public void tellFailure(RunResult failed) {
        StringBuilder text = new StringBuilder(
                "seed " + failed.plan().seed() + " failed: " + failed.failure().strip());
        for (RunResult.Ending ending : failed.endings()) {
            ending.errors()
                    .forEach(error -> text.append("\n  on ")
                            .append(ending.host())
                            .append(", ")
                            .append(error));
        }
        tell.accept(text.toString());
    }

    /** Fills in the report's keys, for the last seed that ran. */
    public void describe(RunResult last, Report report) {
        report.key("status", last.status())
                .key("seeds", seeds)
                .key("seed", last.plan().seed())
                .key("profile", last.plan().profile().name())
                .key("lockstep", last.plan().lockstep())
                .key("digest", HexFormat.of().toHexDigits(last.digest()))
                .key("commands", last.endings().stream().map(RunLog::describe).toList())
                .key(
                        "faults",
                        last.injections().stream().map(FaultChoice::spell).toList())
                .key("faultCounts", strikes)
                .key("hazards", List.copyOf(hazards.values()))
                .key("warnings", List.copyOf(warnings));
        if (last.failed()) {
            report.key("error", last.failure());
        }
    }

    private static Map<String, Object> describe(RunResult.Ending ending) {
        Map<String, Object> command = object(
                "host", ending.host(), "command", ending.command(), "calls", ending.calls(), "errors", ending.errors());
        ending.status().ifPresent(status -> command.put("status", status));
        return command;
    }

    private static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            object.put((String) keysAndValues[index], keysAndValues[index + 1]);
        }
        return object;
    }
}
