package dev.verbatim.cli.command;

import dev.verbatim.cli.platform.Memory;
import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.Ranks;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.traffic.Findings;
import dev.verbatim.cli.traffic.Pair;
import dev.verbatim.cli.traffic.Plan;
import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command between two ranks: both in this process, one each under a launcher, or one listening and one connecting. */
abstract class PairCommand extends TrafficCommand {
    @Option(
            names = "--listen",
            paramLabel = "ADDRESS:PORT",
            description = "Serve one run of another process, which chooses the size, count and seed.")
    private @Nullable String listen;

    @Option(names = "--connect", paramLabel = "ADDRESS:PORT", description = "Run against a process that listens.")
    private @Nullable String connect;

    /** Returns the plan for messages of a size. */
    abstract Plan plan(long size);

    @Override
    final Platform.Outcome<Findings> exchange(Ranks ranks, EndpointConfig config) {
        Plan plan = plan(payload.size(config));
        if (listen != null && connect != null) {
            throw new Misuse("--listen and --connect exclude each other; give one to each of two processes");
        }
        requireMemory(config, plan.size(), listen == null && connect == null && !Job.isLaunched() ? 2 : 1);
        if (listen != null) {
            return alone(
                    ranks.platform(),
                    config,
                    "--listen",
                    listen,
                    (endpoint, address, arena) -> serve(endpoint, address, arena, plan));
        }
        if (connect != null) {
            return alone(
                    ranks.platform(),
                    config,
                    "--connect",
                    connect,
                    (endpoint, address, arena) ->
                            new Pair(endpoint.connect(address, config.get(Setting.TIMEOUT)), arena).lead(plan));
        }
        Function<Job, Findings> rank = job -> onMesh(job, config, (mesh, arena) -> {
            Pair pair = new Pair(mesh.channel(1 - mesh.rank()), arena);
            return mesh.rank() == 0 ? pair.lead(plan) : pair.follow(_ -> plan);
        });
        return isLaunched(ranks.platform()) ? ranks.runLaunched(OptionalInt.of(2), rank) : ranks.runAll(2, rank);
    }

    private void requireMemory(EndpointConfig config, long size, int ranksHere) {
        Memory.available()
                .require(
                        (ranks, bytes) -> plan(bytes).memory(config, ranks, ranksHere),
                        Memory.Flag.fixed(2),
                        new Memory.Flag("--size", size, 0));
    }

    private interface Side {
        Findings run(Endpoint endpoint, InetSocketAddress address, Arena arena);
    }

    private static Platform.Outcome<Findings> alone(
            Platform platform, EndpointConfig config, String flag, String text, Side side) {
        Matcher port = Pattern.compile(".*:\\s*(\\d{1,5})").matcher(text.strip());
        if (!port.matches() || Integer.parseInt(port.group(1)) > 0xFFFF) {
            throw new Misuse("Invalid value for option '" + flag + "': '" + text
                    + "' is not ADDRESS:PORT, with a port up to 65535");
        }
        if (platform.isSimulated()) {
            throw new Misuse(flag + " joins two processes, which a simulation cannot span; add --provider native");
        }
        return platform.run(1, (host, _) -> {
            InetSocketAddress address = Misuse.blaming(flag, () -> host.resolve(text));
            try (Arena arena = host.openArena();
                    Endpoint endpoint = Endpoint.open(host, config)) {
                return abortingOnFailure(endpoint, () -> side.run(endpoint, address, arena));
            }
        });
    }

    private Findings serve(Endpoint endpoint, InetSocketAddress address, Arena arena, Plan own) {
        tell("listening at " + text(endpoint.listen(address)));
        Channel channel = endpoint.accept(endpoints.patience());
        tell("serving " + text(channel.remoteAddress()));
        return new Pair(channel, arena).follow(theirs -> {
            long size = payload.hasSize() ? own.size() : theirs.size();
            requireMemory(endpoint.config(), Math.min(size, channel.maxMessageBytes()), 1);
            return new Plan(
                    own.kind(),
                    size,
                    payload.hasCount() ? own.count() : theirs.count(),
                    where.hasSeed() ? own.seed() : theirs.seed());
        });
    }

    private static String text(InetSocketAddress address) {
        String ip = address.getAddress().getHostAddress();
        return (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + address.getPort();
    }
}
