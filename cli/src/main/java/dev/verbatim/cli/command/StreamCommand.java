package dev.verbatim.cli.command;

import dev.verbatim.cli.traffic.Plan;
import picocli.CommandLine.Command;

/** {@code verbatim stream}. */
@Command(name = "stream", description = "Sends messages one way, checks every byte, and shows bandwidth and rate.")
public final class StreamCommand extends PairCommand {
    @Override
    Plan plan(long size) {
        return new Plan(Plan.Kind.STREAM, size, payload.count(10_000, (double) size), where.seed());
    }
}
