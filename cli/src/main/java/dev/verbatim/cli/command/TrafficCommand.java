package dev.verbatim.cli.command;

import dev.verbatim.cli.option.EndpointOptions;
import dev.verbatim.cli.option.PayloadOptions;
import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.Ranks;
import dev.verbatim.cli.platform.RealPlatform;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.traffic.Findings;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.Mesh;
import java.lang.foreign.Arena;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;

/** A command that sends and verifies messages. */
abstract class TrafficCommand extends ReportingCommand {
    @Mixin
    PayloadOptions payload = new PayloadOptions();

    @Mixin
    EndpointOptions endpoints = new EndpointOptions();

    /** Runs the ranks that belong to this process. */
    abstract Platform.Outcome<Findings> exchange(Ranks ranks, EndpointConfig config);

    Platform platform() {
        return where.platform();
    }

    @Override
    final void run(Report report) {
        Platform platform = platform();
        EndpointConfig config = endpoints.config(where);
        report.key("provider", platform.isSimulated() ? SimulatedPlatform.NAME : RealPlatform.NAME);
        report.key("verified", false);
        Platform.Outcome<Findings> outcome = exchange(new Ranks(platform, endpoints.patience()), config);
        new TrafficReport(report, platform, outcome).write();
    }

    /** Returns whether this process is one of a launcher's ranks. */
    static boolean isLaunched(Platform platform) {
        if (Job.isLaunched() && platform.isSimulated()) {
            throw new Misuse("a simulation cannot span a launcher's processes; add --provider native,"
                    + " or run the command without the launcher");
        }
        return Job.isLaunched();
    }

    /** Connects a rank to the others and runs a program, with an arena that outlives the endpoint. */
    final Findings onMesh(Job job, EndpointConfig config, BiFunction<Mesh, Arena, Findings> program) {
        try (Arena arena = job.host().openArena();
                Mesh mesh = Mesh.connect(job, config, endpoints.patience())) {
            return abortingOnFailure(mesh.endpoint(), () -> program.apply(mesh, arena));
        }
    }

    /** Spares a failed run the wait for an orderly end. */
    static Findings abortingOnFailure(Endpoint endpoint, Supplier<Findings> program) {
        try {
            return program.get();
        } catch (RuntimeException | Error e) {
            endpoint.abort();
            throw e;
        }
    }
}
