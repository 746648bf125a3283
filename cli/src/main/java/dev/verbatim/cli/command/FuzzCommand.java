package dev.verbatim.cli.command;

import static java.util.Objects.requireNonNull;

import dev.verbatim.cli.option.FuzzValues;
import dev.verbatim.cli.option.Values;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.model.fuzz.Campaign;
import dev.verbatim.model.fuzz.Shard;
import dev.verbatim.model.fuzz.Survey;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Scenario;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code verbatim fuzz}. */
@Command(
        name = "fuzz",
        description = "Holds the libraries to their models under seeded faults, and shrinks what fails.")
public final class FuzzCommand implements Callable<Integer> {
    private static final int DEFAULT_SEEDS = 1000;
    private static final int MOST_THREADS = 1024;
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);

    @Option(
            names = "--target",
            paramLabel = "NAME",
            split = ",",
            converter = FuzzValues.TargetName.class,
            description = "verbs, pool, channel or onesided. By default all four share the seeds.")
    private List<Target> targets = new ArrayList<>();

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "How many seeds to run; 1000 by default.")
    private @Nullable Integer seeds;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            converter = Values.Time.class,
            description = "Run for this long instead, as in 90s or 10m.")
    private @Nullable Duration duration;

    @Option(
            names = "--seed",
            paramLabel = "FIRST",
            converter = Values.Seed.class,
            description = "The first seed; 1 by default.")
    private long firstSeed = 1;

    @Option(
            names = "--shard",
            paramLabel = "I/N",
            converter = FuzzValues.Part.class,
            description = "Run only part I of N of those seeds.")
    private Shard shard = Shard.WHOLE;

    @Option(
            names = "--max-failures",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Stop at this many failures; 5 by default.")
    private int maxFailures = 5;

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Seeds to run at once; one for each core by default.")
    private int threads = Runtime.getRuntime().availableProcessors();

    @Option(names = "--json", description = "Print the result as one line of JSON.")
    private boolean json;

    @Spec
    private @Nullable CommandSpec spec;

    private long startNanos;
    private int failuresTold;
    private Duration nextProgress = PROGRESS_INTERVAL;

    @Override
    public Integer call() {
        if (seeds != null && duration != null) {
            throw new ParameterException(spec().commandLine(), "give --seeds or --duration, not both");
        }
        long range = duration != null ? Long.MAX_VALUE : Objects.requireNonNullElse(seeds, DEFAULT_SEEDS);
        Campaign campaign =
                new Campaign(targets.isEmpty() ? List.of(Target.values()) : targets, Math.min(threads, MOST_THREADS));
        startNanos = System.nanoTime();
        Survey survey = campaign.run(shard.of(firstSeed, range), this::goOn);
        Duration elapsed = elapsed();
        showProgress(survey);
        if (!survey.failures().isEmpty()) {
            tell("shrinking...");
        }
        Report report =
                new Report().key("command", "fuzz").key("firstSeed", firstSeed).key("shard", shard.toString());
        FuzzReports.describe(survey, campaign.shrink(survey), elapsed, report);
        spec().commandLine().getOut().print(json ? report.toJson() : report.toText());
        spec().commandLine().getOut().flush();
        if (!survey.failures().isEmpty()) {
            throw new Failure(survey.failures().size() + " of " + survey.seeds() + " seeds failed");
        }
        return ExitCode.OK;
    }

    private boolean goOn(Survey survey) {
        if (survey.failures().size() > failuresTold) {
            // With its token, in case the run is cut short before the shrinking.
            Scenario failed = survey.failures().get(failuresTold++).scenario();
            tell("seed " + failed.seed() + " of " + failed.label() + " failed: " + failed.token());
        }
        if (elapsed().compareTo(nextProgress) >= 0) {
            // Ever more seldom, so that a night's log stays short.
            nextProgress = elapsed().plus(PROGRESS_INTERVAL).plus(elapsed().dividedBy(10));
            showProgress(survey);
        }
        return survey.failures().size() < maxFailures
                && (duration == null || elapsed().compareTo(duration) < 0);
    }

    private void showProgress(Survey survey) {
        tell(survey.seeds() + " seeds in " + Units.nanos((double) elapsed().toNanos()) + ", "
                + survey.failures().size() + " failed");
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    private void tell(String text) {
        spec().commandLine().getErr().println("fuzz: " + text);
        spec().commandLine().getErr().flush();
    }

    private CommandSpec spec() {
        return requireNonNull(spec);
    }
}
