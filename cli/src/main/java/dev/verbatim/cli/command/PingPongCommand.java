package dev.verbatim.cli.command;

import dev.verbatim.cli.option.TraceOptions;
import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.traffic.Plan;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code verbatim pingpong}. */
@Command(name = "pingpong", description = "Sends messages back and forth, checks every byte, and shows the latency.")
public final class PingPongCommand extends PairCommand {
    @Mixin
    TraceOptions traces = new TraceOptions();

    @Override
    Platform platform() {
        return traces.recording(super.platform(), "verbatim pingpong, seed " + where.seed());
    }

    @Override
    Plan plan(long size) {
        return new Plan(Plan.Kind.PINGPONG, size, payload.count(1000, 2.0 * size), where.seed());
    }
}
