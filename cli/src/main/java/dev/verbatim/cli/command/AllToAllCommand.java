package dev.verbatim.cli.command;

import dev.verbatim.cli.option.Values;
import dev.verbatim.cli.platform.Memory;
import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.Ranks;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.traffic.AllToAll;
import dev.verbatim.cli.traffic.Findings;
import dev.verbatim.cli.traffic.Plan;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code verbatim alltoall}. */
@Command(name = "alltoall", description = "Has every rank send to every other, and checks every byte.")
public final class AllToAllCommand extends TrafficCommand {
    private static final int DEFAULT_RANKS = 4;
    private static final int DEFAULT_MESSAGES = 100_000;
    private static final int DEFAULT_ROUNDS = 100;

    @Option(
            names = "--ranks",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "The number of ranks, from 2. Default: as many as a launcher started, or else 4.")
    private @Nullable Integer wanted;

    @Override
    Platform.Outcome<Findings> exchange(Ranks ranks, EndpointConfig config) {
        long size = payload.size(config);
        OptionalInt count = wanted == null ? OptionalInt.empty() : OptionalInt.of(wanted);
        int most = config.get(Setting.MAX_CHANNELS) + 1;
        if (count.isPresent() && (count.getAsInt() < 2 || count.getAsInt() > most)) {
            throw new Misuse("Invalid value for option '--ranks': " + wanted + " is not from 2 to " + most);
        }
        boolean launched = isLaunched(ranks.platform());
        int known = count.orElse(launched ? 2 : DEFAULT_RANKS);
        Memory.available()
                .require(
                        (all, bytes) -> plan(all, bytes).memory(config, all, launched ? 1 : all),
                        launched ? Memory.Flag.fixed(known) : new Memory.Flag("--ranks", known, 2),
                        new Memory.Flag("--size", size, 0));
        Function<Job, Findings> rank = job -> {
            Plan plan = plan(job.size(), size);
            return onMesh(job, config, (mesh, arena) -> new AllToAll(mesh, arena, plan).run());
        };
        return launched ? ranks.runLaunched(count, rank) : ranks.runAll(known, rank);
    }

    private Plan plan(int ranks, long size) {
        if (ranks < 2) {
            throw new Failure("the launcher started one rank, which has nobody to send to; start it with -n 2 or more");
        }
        long perRound = (long) ranks * (ranks - 1);
        int usual = Math.clamp(DEFAULT_MESSAGES / perRound, 1, DEFAULT_ROUNDS);
        return new Plan(Plan.Kind.ALLTOALL, size, payload.count(usual, (double) perRound * size), where.seed());
    }
}
