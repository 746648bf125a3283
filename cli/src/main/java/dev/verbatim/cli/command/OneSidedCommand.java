package dev.verbatim.cli.command;

import dev.verbatim.cli.option.Values;
import dev.verbatim.cli.platform.Memory;
import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.Ranks;
import dev.verbatim.cli.platform.RealPlatform;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Report;
import dev.verbatim.cli.report.Units;
import dev.verbatim.cli.window.AccessPlan;
import dev.verbatim.cli.window.RandomAccesses;
import dev.verbatim.cli.window.Totals;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** {@code verbatim onesided}. */
@Command(
        name = "onesided",
        description = "Runs random puts and gets against a plain array, and increments a counter under a remote lock.")
public final class OneSidedCommand extends ReportingCommand {
    private static final int DEFAULT_RANKS = 4;
    private static final int MAX_RANKS = 1024;
    private static final long MIN_WINDOW_BYTES = 4096;
    private static final long DEFAULT_LIMIT_BYTES = 8 << 20;
    private static final long DEFAULT_LIMIT_BYTES_PER_PEER = 512 << 10;
    private static final Duration START_UP = Duration.ofMinutes(5);

    enum Kind {
        FIREHOSE,
        PINNED,
        HEAP
    }

    @Option(
            names = "--ranks",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "The number of ranks. Default: as many as a launcher started, or else 4.")
    private @Nullable Integer wanted;

    @Option(
            names = "--window",
            paramLabel = "SIZE",
            converter = Values.Size.class,
            description = "Each rank's part of the window, from 4KiB. Default: 16MiB.")
    private long windowBytes = 16 << 20;

    @Option(
            names = "--pin-limit",
            paramLabel = "SIZE",
            converter = Values.Size.class,
            description = "The most that a rank pins. Default: for a firehose 8MiB, or more for many ranks; else none.")
    private @Nullable Long pinLimitBytes;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "The puts and gets of each rank; every tenth comes with an increment. Default: 1000.")
    private int count = 1000;

    @Option(
            names = "--kind",
            paramLabel = "firehose|pinned|heap",
            converter = KindName.class,
            description = "A window pinned on demand, one pinned whole, or a symmetric heap. Default: firehose.")
    private @Nullable Kind kind;

    @Option(
            names = "--shared",
            paramLabel = "off|on|auto",
            converter = SharingName.class,
            description = "Whether ranks on one machine map each other's heaps. Implies --kind heap. Default: auto.")
    private @Nullable Sharing sharing;

    @Option(
            names = "--rails",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Queue pairs to each rank, spread over the devices. Default: one a device.")
    private @Nullable Integer rails;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Values.Time.class,
            description = "The longest that any one wait may last. Default: 30s.")
    private Duration timeout = Duration.ofSeconds(30);

    @Override
    void run(Report report) {
        Platform platform = where.platform();
        checkFlags();
        OneSidedConfig config = config();
        report.key("provider", platform.isSimulated() ? SimulatedPlatform.NAME : RealPlatform.NAME);
        report.key("verified", false);
        Ranks ranks = new Ranks(platform, START_UP);
        OptionalInt size = wanted == null ? OptionalInt.empty() : OptionalInt.of(wanted);
        boolean launched = TrafficCommand.isLaunched(platform);
        int known = size.orElse(launched ? 1 : DEFAULT_RANKS);
        Memory.available()
                .require(
                        (all, bytes) -> new AccessPlan(all, bytes, count, 0).memory(launched ? 1 : all),
                        launched ? Memory.Flag.fixed(known) : new Memory.Flag("--ranks", known, 1),
                        new Memory.Flag("--window", windowBytes, MIN_WINDOW_BYTES));
        Platform.Outcome<Totals> outcome = launched
                ? ranks.runLaunched(size, job -> runRank(job, config))
                : ranks.runAll(size.orElse(DEFAULT_RANKS), job -> runRank(job, config));
        platform.describe(report);
        if (launched) {
            report.both("rank", outcome.results().getFirst().rank());
        }
        describe(report, outcome);
    }

    private void checkFlags() {
        if (wanted != null && (wanted < 1 || wanted > MAX_RANKS)) {
            throw new Misuse("Invalid value for option '--ranks': " + wanted + " is not from 1 to " + MAX_RANKS);
        }
        if (windowBytes < MIN_WINDOW_BYTES) {
            throw new Misuse("Invalid value for option '--window': " + windowBytes + " is less than 4KiB");
        }
        if (sharing != null && kind() != Kind.HEAP) {
            throw new Misuse("--shared is for --kind heap, not " + Units.words(kind()));
        }
    }

    private Kind kind() {
        return Objects.requireNonNullElse(kind, sharing == null ? Kind.FIREHOSE : Kind.HEAP);
    }

    private OneSidedConfig config() {
        OneSidedConfig inherited = Misuse.inEnvironment(OneSidedConfig::fromEnvironment);
        OneSidedConfig timed = Misuse.blaming("--timeout", () -> inherited.timeout(timeout));
        OneSidedConfig placed =
                where.devices().isEmpty() ? timed : Misuse.blaming("--device", () -> timed.devices(where.devices()));
        Integer count = rails;
        OneSidedConfig railed = count == null ? placed : Misuse.blaming("--rails", () -> placed.rails(count));
        Long limit = pinLimitBytes;
        return limit == null ? railed : Misuse.blaming("--pin-limit", () -> railed.pinLimitBytes(limit));
    }

    private OptionalLong limitFor(int ranks) {
        if (pinLimitBytes != null) {
            return OptionalLong.of(pinLimitBytes);
        }
        long forPeers = DEFAULT_LIMIT_BYTES_PER_PEER
                * ranks
                * Math.max(1, where.devices().size());
        return kind() == Kind.FIREHOSE
                ? OptionalLong.of(Math.max(DEFAULT_LIMIT_BYTES, forPeers))
                : OptionalLong.empty();
    }

    private Totals runRank(Job job, OneSidedConfig config) {
        AccessPlan plan = new AccessPlan(job.size(), windowBytes, count, where.seed());
        OptionalLong limit = limitFor(job.size());
        if (!plansOfAll(job, plan).stream().allMatch(plan.toString()::equals)) {
            throw new Failure("the ranks were given different flags; start them all with one command line");
        }
        try (Arena arena = job.host().openArena()) {
            OneSided world = OneSided.open(job, limit.isPresent() ? config.pinLimitBytes(limit.getAsLong()) : config);
            try {
                Window window = newWindow(world);
                long shared = IntStream.range(0, job.size())
                        .filter(peer ->
                                peer != job.rank() && window instanceof SymmetricHeap heap && heap.isSharedWith(peer))
                        .count();
                long counter = new RandomAccesses(world, window, plan, arena).run();
                world.close();
                return Totals.gather(job, world, plan, counter, shared, timeout);
            } finally {
                world.abort(); // Spares a failed run the wait for the other ranks.
            }
        }
    }

    private static List<String> plansOfAll(Job job, AccessPlan plan) {
        return job.exchange(plan.toString().getBytes(StandardCharsets.UTF_8), START_UP).stream()
                .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                .toList();
    }

    private Window newWindow(OneSided world) {
        return switch (kind()) {
            case FIREHOSE -> world.allocate(windowBytes, Pinning.ON_DEMAND);
            case PINNED -> world.allocate(windowBytes, Pinning.WHOLE);
            case HEAP -> world.createHeap(windowBytes, Objects.requireNonNullElse(sharing, Sharing.AUTO));
        };
    }

    private void describe(Report report, Platform.Outcome<Totals> outcome) {
        Totals totals = outcome.results().getFirst();
        int ranks = totals.plan().ranks();
        OptionalLong limit = limitFor(ranks);
        long peak = outcome.peakPinnedBytes().orElse(totals.get(Statistic.PEAK_PINNED_BYTES));
        boolean locks = totals.counter() != RandomAccesses.NO_LOCKS;
        report.both("ranks", ranks)
                .key("kind", Units.words(kind()))
                .key("window", windowBytes)
                .row("window", Units.bytes((double) windowBytes) + " on each rank, " + Units.words(kind()))
                .key("count", count)
                .both("seed", where.seed())
                .key("verified", true)
                .key("locks", locks)
                .key("counter", locks ? totals.counter() : 0)
                .row(
                        "verified",
                        (long) count * ranks + " puts and gets"
                                + (locks
                                        ? ", and " + totals.counter() + " increments under the lock"
                                        : "; locks are unsupported, as a device has no atomics"))
                .both("hits", totals.get(Statistic.HITS))
                .both("misses", totals.get(Statistic.MISSES))
                .both("moves", totals.get(Statistic.MOVES))
                .key("postedBytes", totals.get(Statistic.POSTED_BYTES))
                .row("posted", Units.bytes((double) totals.get(Statistic.POSTED_BYTES)) + " through the devices")
                .key("sharedPeers", totals.sharedPeers())
                .key("peakPinnedBytes", peak)
                .row(
                        "peak pinned",
                        Units.bytes((double) peak) + " on one rank"
                                + (limit.isPresent()
                                        ? ", of a limit of " + Units.bytes((double) limit.getAsLong())
                                        : ""));
        limit.ifPresent(bytes -> report.key("pinLimit", bytes));
        if (kind() == Kind.HEAP) {
            report.row("shared", totals.sharedPeers() + " of " + (long) ranks * (ranks - 1) + " ways between ranks");
        }
        outcome.trace().ifPresent(digest -> report.both("digest", Units.hex(digest)));
    }

    private static <E extends Enum<E>> E choice(E[] choices, String text) {
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of "
                        + Arrays.stream(choices).map(Units::words).toList()));
    }

    static final class KindName implements ITypeConverter<Kind> {
        @Override
        public Kind convert(String text) {
            return choice(Kind.values(), text);
        }
    }

    static final class SharingName implements ITypeConverter<Sharing> {
        @Override
        public Sharing convert(String text) {
            return choice(Sharing.values(), text);
        }
    }
}
