package dev.verbatim.cli.command;

import static java.util.Objects.requireNonNull;

import dev.verbatim.cli.option.FuzzValues;
import dev.verbatim.cli.option.TraceOptions;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code verbatim replay}. */
@Command(name = "replay", description = "Runs one of the fuzzer's scenarios again, exactly as before.")
public final class ReplayCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "TOKEN",
            converter = FuzzValues.Token.class,
            description = "As 'verbatim fuzz' printed it.")
    private @Nullable Scenario scenario;

    @Option(names = "--json", description = "Print the result as one line of JSON.")
    private boolean json;

    @Mixin
    TraceOptions traces = new TraceOptions();

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() {
        try {
            traces.checkWritable();
        } catch (Misuse e) {
            throw new ParameterException(requireNonNull(spec).commandLine(), String.valueOf(e.getMessage()), e);
        }
        Target target = Target.of(requireNonNull(scenario));
        Outcome outcome = target.replay(scenario);
        Report report = new Report().key("command", "replay");
        FuzzReports.toJson(outcome).forEach(report::key);
        report.line(FuzzReports.toText(outcome));
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        out.print(json ? report.toJson() : report.toText());
        out.flush();
        traces.write(outcome.trace(), "Target " + target.label() + ", seed " + scenario.seed());
        if (outcome.failed()) {
            throw new Failure(
                    "the run failed: " + outcome.summary().lines().findFirst().orElse(""));
        }
        return ExitCode.OK;
    }
}
