package dev.verbatim.cli.command;

import static java.util.Objects.requireNonNull;

import dev.verbatim.cli.option.PlatformOptions;
import dev.verbatim.cli.option.RunValues;
import dev.verbatim.cli.option.TraceOptions;
import dev.verbatim.cli.option.Values;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.run.FaultChoice;
import dev.verbatim.cli.run.FaultShrinker;
import dev.verbatim.cli.run.Run;
import dev.verbatim.cli.run.RunLog;
import dev.verbatim.cli.run.RunPlan;
import dev.verbatim.cli.run.RunResult;
import dev.verbatim.cli.run.StartRule;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Hazard;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code verbatim run}. */
@Command(
        name = "run",
        description = "Runs unmodified programs of libibverbs and librdmacm, each command on a simulated host.",
        customSynopsis = "verbatim run [OPTIONS] -- COMMAND [::: COMMAND]...",
        footer =
                "%nExit status: that of the first command to fail; 1 for a hazard under --hazards fail; 2 for a bad flag;"
                        + " 124 at the time-out; 125 if this machine does not allow it.")
public final class RunCommand implements Callable<Integer> {
    /** As {@code env} and {@code timeout} have it: the failure is not the command's. */
    private static final int CANNOT_WORK = 125;

    private static final int MOST_DEVICES = 16;

    @Option(
            names = "--seed",
            paramLabel = "FIRST",
            converter = Values.Seed.class,
            description = "The first seed; 1 by default.")
    private long firstSeed = 1;

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Run this many seeds, up to the first that fails; 1 by default.")
    private int seeds = 1;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            converter = Values.Profile.class,
            completionCandidates = PlatformOptions.ProfileNames.class,
            description = "The simulated device: ${COMPLETION-CANDIDATES}. Default: infiniband.")
    private DeviceProfile profile = DeviceProfile.infiniBand();

    @Option(
            names = "--devices",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Devices on each host, up to 16; 1 by default.")
    private int devices = 1;

    @Option(
            names = "--faults",
            paramLabel = "LIST",
            converter = RunValues.FaultList.class,
            completionCandidates = FaultMixes.class,
            description =
                    "none, hostile or destructive; or kinds, as in delay,packet-loss; or single strikes, as in delay:3. Default: none.")
    private FaultChoice faults = FaultChoice.NONE;

    @Option(
            names = "--hazards",
            paramLabel = "warn|fail|off",
            converter = RunValues.HazardRule.class,
            description = "What a hazard does. Default: warn, once for each kind.")
    private RunPlan.Hazards hazards = RunPlan.Hazards.WARN;

    @Option(
            names = "--waive",
            paramLabel = "HAZARD",
            split = ",",
            converter = RunValues.HazardName.class,
            description = "Turn off one check, such as overlapping-destinations.")
    private List<Hazard> waived = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Values.Time.class,
            description = "The real time that one seed may take. Default: 10m.")
    private Duration timeout = RunPlan.DEFAULT_TIMEOUT;

    @Option(
            names = "--wait-for",
            paramLabel = "WHAT",
            converter = RunValues.Start.class,
            description =
                    "What a later command waits for: idle, a port that listens, a time such as 2s, or nothing. Default: idle.")
    private StartRule start = StartRule.IDLE;

    @Option(names = "--lockstep", description = "Serve calls in an order that replays, and shrink a failure's faults.")
    private boolean lockstep;

    @Option(
            names = "--digest",
            paramLabel = "HEX",
            converter = RunValues.Digest.class,
            description = "With --lockstep, say so if the run takes another course than the one that had this digest.")
    private @Nullable Long digest;

    @Mixin
    private TraceOptions traces = new TraceOptions();

    @Option(names = "--report", paramLabel = "FILE", description = "Write the result to this file, as JSON.")
    private @Nullable Path reportFile;

    @Parameters(paramLabel = "COMMAND", hidden = true)
    private List<String> words = new ArrayList<>();

    @Spec
    private @Nullable CommandSpec spec;

    static final class FaultMixes implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(FaultMix.values())
                    .map(mix -> mix.name().toLowerCase(Locale.ROOT))
                    .iterator();
        }
    }

    @Override
    public Integer call() {
        RunPlan plan;
        try {
            plan = plan();
        } catch (Misuse e) {
            throw new ParameterException(requireNonNull(spec).commandLine(), String.valueOf(e.getMessage()), e);
        }
        Report report = new Report().key("command", "run");
        int status;
        try {
            status = run(plan, report);
        } catch (RuntimeException | Error e) {
            tell(Failure.describe(e));
            status = CANNOT_WORK;
            report.key("status", status).key("error", Failure.describe(e));
        }
        if (reportFile != null) {
            try {
                Files.writeString(reportFile, report.toJson());
            } catch (IOException e) {
                tell("the report could not be saved: " + e.getMessage());
                return status != 0 ? status : CANNOT_WORK;
            }
        }
        return status;
    }

    private RunPlan plan() {
        List<List<String>> commands = new ArrayList<>(List.of(new ArrayList<>()));
        for (String word : words) {
            if (word.equals(RunPlan.SEPARATOR)) {
                commands.add(new ArrayList<>());
            } else {
                commands.getLast().add(word);
            }
        }
        if (commands.stream().anyMatch(List::isEmpty)) {
            throw new Misuse("a command is missing, as in: verbatim run -- ./server ::: ./client 127.0.0.1");
        }
        if (devices > MOST_DEVICES) {
            throw new Misuse("Invalid value for option '--devices': a host has at most " + MOST_DEVICES);
        }
        if (digest != null && (!lockstep || seeds > 1)) {
            throw new Misuse("--digest is that of one seed in lockstep; add --lockstep, and leave out --seeds");
        }
        traces.checkWritable();
        TraceOptions.checkWritable("--report", reportFile);
        return new RunPlan(
                commands,
                firstSeed,
                faults,
                profile,
                devices,
                hazards,
                new TreeSet<>(waived),
                timeout,
                lockstep,
                start);
    }

    private int run(RunPlan plan, Report report) {
        RunLog log = new RunLog(this::tell);
        RunResult last;
        int done = 0;
        do {
            last = Run.of(plan.with(firstSeed + done++, faults), traces.isWanted(), false, log::onHazard);
            log.add(last);
        } while (done < seeds && !last.failed());
        if (digest != null) {
            report.key("diverged", digest != last.digest());
            if (digest != last.digest()) {
                log.warn("the replay diverged: its digest is " + HexFormat.of().toHexDigits(last.digest())
                        + ". The programs have changed, or have threads, a clock or randomness of their own");
            }
        }
        if (last.failed()) {
            log.tellFailure(last);
            offerReplay(last, log, report);
        } else {
            log.tellPass(last);
        }
        log.describe(last, report);
        traces.write(last.trace(), "verbatim run, seed " + last.plan().seed());
        return last.status();
    }

    private void offerReplay(RunResult failed, RunLog log, Report report) {
        String line = failed.plan().commandLine(failed.digest());
        report.key("replay", line);
        if (seeds > 1 || lockstep || !faults.equals(FaultChoice.NONE)) {
            tell((lockstep
                            ? "run it again with:"
                            : "run it again with this; only under --lockstep is its course the same:")
                    + "\n  " + line);
        }
        if (lockstep && digest == null && !failed.injections().isEmpty() && failed.status() != RunResult.TIMED_OUT) {
            tell("shrinking " + failed.injections().size() + " faults...");
            FaultShrinker.shrink(failed)
                    .ifPresentOrElse(
                            shrunk -> {
                                String shorter = shrunk.plan().commandLine(shrunk.digest());
                                report.key("shrunk", shorter);
                                tell("it fails in the same way with "
                                        + shrunk.injections().size() + " of them:\n  " + shorter);
                            },
                            () -> log.warn(
                                    "the replay diverged, so nothing was shrunk. The programs have threads, a clock or"
                                            + " randomness of their own"));
        }
    }

    private void tell(String text) {
        PrintWriter err = requireNonNull(spec).commandLine().getErr();
        err.println("verbatim: " + text);
        err.flush();
    }
}
