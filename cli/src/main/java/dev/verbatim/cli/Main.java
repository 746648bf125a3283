package dev.verbatim.cli;

import dev.verbatim.cli.command.AllToAllCommand;
import dev.verbatim.cli.command.ConformanceCommand;
import dev.verbatim.cli.command.DevicesCommand;
import dev.verbatim.cli.command.FuzzCommand;
import dev.verbatim.cli.command.OneSidedCommand;
import dev.verbatim.cli.command.PingPongCommand;
import dev.verbatim.cli.command.ReplayCommand;
import dev.verbatim.cli.command.RunCommand;
import dev.verbatim.cli.command.StreamCommand;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.StandardOutput;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Results go to standard output, and all else to standard error. */
@Command(
        name = "verbatim",
        description = "Runs RDMA programs on a deterministic simulator or on real devices.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footer = "%nExit status: 0 on success, 1 on failure, 2 for a bad flag or value.",
        subcommands = {
            PingPongCommand.class,
            StreamCommand.class,
            AllToAllCommand.class,
            OneSidedCommand.class,
            DevicesCommand.class,
            ConformanceCommand.class,
            RunCommand.class,
            FuzzCommand.class,
            ReplayCommand.class,
            Main.Completion.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && List.of("fuzz", "replay").contains(arguments[0].toLowerCase(Locale.ROOT))) {
            // The libraries' own invariants are among what the fuzzer checks.
            ClassLoader.getSystemClassLoader().setPackageAssertionStatus("dev.verbatim", true);
        }
        StandardOutput out = new StandardOutput();
        System.exit(run(
                new PrintWriter(out, true, StandardCharsets.UTF_8),
                out::reason,
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments));
    }

    /** Runs a command, and returns its exit status. */
    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        return run(out, () -> "", err, arguments);
    }

    private static int run(PrintWriter out, Supplier<String> whyUnwritten, PrintWriter err, String[] arguments) {
        CommandLine commands = new CommandLine(new Main())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler(Main::misused)
                .setExecutionExceptionHandler(Main::failed);
        // From its first word on, a command's flags are its own.
        Objects.requireNonNull(commands.getSubcommands().get("run")).setStopAtPositional(true);
        if (arguments.length == 0) {
            commands.usage(err);
            return ExitCode.USAGE;
        }
        int status = commands.execute(arguments);
        if (out.checkError()) {
            err.println("verbatim: the report could not be written to standard output" + whyUnwritten.get());
            status = Math.max(status, ExitCode.SOFTWARE);
        }
        err.flush();
        return status;
    }

    private static int misused(ParameterException problem, String[] arguments) {
        CommandLine command = problem.getCommandLine();
        command.getErr().println("verbatim: " + problem.getMessage());
        UnmatchedArgumentException.printSuggestions(problem, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int failed(Exception problem, CommandLine command, ParseResult parsed) {
        command.getErr().println("verbatim: " + Failure.describe(problem));
        return ExitCode.SOFTWARE;
    }

    @Command(name = "completion", description = "Prints a script that completes commands and flags in bash and zsh.")
    static final class Completion extends AutoComplete.GenerateCompletion {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"verbatim " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
