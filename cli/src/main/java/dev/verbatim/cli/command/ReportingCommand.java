package dev.verbatim.cli.command;

import static java.util.Objects.requireNonNull;

import dev.verbatim.cli.option.PlatformOptions;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that fills a report. One that fails still prints what it has, and in JSON the error too. */
abstract class ReportingCommand implements Callable<Integer> {
    @Mixin
    PlatformOptions where = new PlatformOptions();

    @Option(names = "--json", description = "Print the result as one line of JSON.")
    boolean json;

    @Spec
    private @Nullable CommandSpec spec;

    /**
     * Does the work.
     *
     * @throws Misuse for a bad flag
     * @throws RuntimeException for any other failure
     */
    abstract void run(Report report);

    @Override
    public final Integer call() {
        Report report = new Report().key("command", commandLine().getCommandName());
        try {
            run(report);
            print(report);
            return ExitCode.OK;
        } catch (Misuse e) {
            throw new ParameterException(commandLine(), String.valueOf(e.getMessage()), e);
        } catch (RuntimeException | Error e) {
            String reason = Failure.describe(e);
            print(report.key("error", reason));
            tell(reason);
            return ExitCode.SOFTWARE;
        }
    }

    /** Prints text at once, ahead of the report, unless the output is JSON. */
    final void show(Report part) {
        if (!json) {
            print(part);
        }
    }

    /** Writes a line to standard error. */
    final void tell(String text) {
        commandLine().getErr().println("verbatim: " + text);
        commandLine().getErr().flush();
    }

    private void print(Report report) {
        commandLine().getOut().print(json ? report.toJson() : report.toText());
        commandLine().getOut().flush();
    }

    private CommandLine commandLine() {
        return requireNonNull(spec).commandLine();
    }
}
