package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a job make collective calls, perhaps on a mesh, and then one of them does not. No call ends before all have
 * made it, each gives every rank's value, and the last fails on every rank with the reason that the mishap has.
 *
 * @param calls how many go well
 * @param culprit the rank of the mishap, modulo the size
 */
record Collective(int size, Means means, int calls, Mishap mishap, int culprit, boolean oneHost, long seed)
        implements Script {
    /** What the calls are made on. */
    enum Means {
        JOB,
        MESH,
        MESH_WITH_HANDLER,
        /** The calls that go well are the job's, and the last is {@link Mesh#connect}. */
        MESH_AT_LAST
    }

    enum Mishap {
        NONE,
        LATE,
        NEVER_JOINS,
        LEAVES,
        OTHER_CALL,
        INTERRUPTED
    }

    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final int CROWD = 11;
    private static final int FIRST_PORT = 32_768;

    static Collective draw(Generator generator) {
        Means means = generator.pick(Means.values());
        Mishap mishap = generator.pick(Mishap.values());
        boolean absent = mishap == Mishap.NEVER_JOINS;
        return new Collective(
                absent && generator.oneIn(3) ? CROWD : generator.pick(mishap == Mishap.NONE ? 1 : 2, 2, 3, 4),
                absent ? generator.pick(Means.JOB, Means.MESH_AT_LAST) : means,
                absent ? 0 : generator.pick(0, 1, 3),
                mishap,
                generator.random().nextInt(12),
                generator.oneIn(3),
                generator.random().nextLong());
    }

    @Override
    public void play(Stage stage) {
        LocalJob ranks = LocalJob.ofSize(size);
        expectThrown("a job of nobody", IllegalArgumentException.class, () -> LocalJob.ofSize(0));
        expectThrown(
                "a rank of no job",
                IllegalArgumentException.class,
                () -> ranks.join(stage.farHost, seed < 0 ? -1 : size));
        long[][] arrivals = new long[calls + 1][size];
        Arrays.stream(arrivals).forEach(each -> Arrays.fill(each, Long.MAX_VALUE));
        boolean stray = means == Means.MESH && !oneHost && size > 1 && culprit % 2 == 0;
        List<Task<Boolean>> threads = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            if (mishap != Mishap.NEVER_JOINS || !isCulprit(rank)) {
                Host host = oneHost || rank == 0
                        ? stage.farHost
                        : stage.addHost("rank" + rank + "-", profileOf(rank, stage.profile));
                threads.add(host.spawn(
                        "rank " + rank, new Rank(stage, ranks, ranks.join(host, rank), arrivals, stray)::run));
            }
            if (stray && rank == 0) {
                stray(stage);
            }
        }

        threads.forEach(thread -> thread.join(Clock.ENDLESS));
        if (stray) {
            stage.awaitEnd(stage.near().lines.getLast(), Set.of(Kind.DISCONNECTED));
        }
    }

    /** In a third of the jobs some ranks have no IP address, which takes the connection manager from all. */
    private DeviceProfile profileOf(int rank, DeviceProfile usual) {
        boolean lacksAddress = (seed >>> 48) % 3 == 0 && (rank == 1 || ((seed >> (32 + rank)) & 1) == 0);
        // No router would pass on their packets.
        return lacksAddress && !usual.has(Quirk.ROUTED) ? usual.with(Quirk.NO_IP_ADDRESS) : usual;
    }

    /** Connects to the first rank while it waits for the others. Its port is the first that a simulated host picks. */
    private static void stray(Stage stage) {
        stage.farHost.sleep(Clock.PROMPT);
        Line line =
                stage.near().startConnect(stage.farHost.resolve(stage.farHost.name() + ":" + FIRST_PORT), Clock.AMPLE);
        stage.await("a stray's channel to open", () -> line.announced);
        stage.settle();
    }

    /** A crowd is there for the list of those who are missing, so only one of it comes. */
    private boolean isCulprit(int rank) {
        return mishap != Mishap.NONE && (rank == culprit % size) != (size == CROWD);
    }

    private byte[] value(int call, int rank) {
        int length = (call + rank + culprit) % 11 == 0 ? Job.MAX_VALUE_BYTES : 7 * rank;
        return new Payload(2 * (100 * call + rank) + 1, length).bytes();
    }

    private final class Rank {
        private final Stage stage;
        private final LocalJob ranks;
        private final Job job;
        private final Host host;
        private final long[][] arrivals;
        private final EndpointConfig config;
        private final List<Integer> greeters = new ArrayList<>();
        private @Nullable Mesh mesh;
        private Duration patience = TIMEOUT;

        Rank(Stage stage, LocalJob ranks, Job job, long[][] arrivals, boolean stray) {
            this.stage = stage;
            this.ranks = ranks;
            this.job = job;
            this.host = job.host();
            this.arrivals = arrivals;
            this.config = stage.farConfig.with(Setting.MAX_CHANNELS, stray ? size : Math.max(1, size - 1));
        }

        boolean run() {
            try (job) {
                refuseWrongCalls();
                if (means == Means.MESH || means == Means.MESH_WITH_HANDLER) {
                    connect();
                }
                for (int call = 0; call < calls; call++) {
                    make(call, false);
                }
                if (mishap == Mishap.NONE) {
                    make(calls, false);
                } else {
                    suffer();
                }
                if (mesh != null) {
                    mesh.close();
                }
            }
            job.close();
            expectThrown("a call on a closed job", IllegalStateException.class, () -> job.barrier(TIMEOUT));
            return true;
        }

        private void refuseWrongCalls() {
            expectThrown("a rank taken twice", IllegalStateException.class, () -> ranks.join(host, job.rank()));
            expectThrown(
                    "a value that is too long",
                    IllegalArgumentException.class,
                    () -> job.exchange(new byte[Job.MAX_VALUE_BYTES + 1], TIMEOUT));
            if (size > 2) {
                expectThrown(
                        "a mesh with too few channels",
                        IllegalArgumentException.class,
                        () -> Mesh.connect(job, config.with(Setting.MAX_CHANNELS, size - 2), TIMEOUT));
            }
        }

        /** Each rank greets every other, which shows where each channel leads. */
        private void connect() {
            Mesh connected = Mesh.connect(job, config, patience);
            mesh = connected;
            List<Integer> others = IntStream.range(0, size)
                    .filter(rank -> rank != job.rank())
                    .boxed()
                    .toList();
            expect(job + "'s channels", connected.endpoint().channels().size(), others.size());
            expect(job + "'s strays", connected.endpoint().tryAccept() != null, false);
            for (int rank : List.of(-1, job.rank(), size)) {
                expectThrown("a channel to nobody", IllegalArgumentException.class, () -> connected.channel(rank));
            }
            others.forEach(rank -> connected.channel(rank).send(job.rank(), new byte[0]));
            if (means == Means.MESH_WITH_HANDLER) {
                // Nobody comes to the barrier before all are greeted, which may take the handler.
                while (greeters.size() < others.size()) {
                    connected.endpoint().poll(this::onGreeting, TIMEOUT);
                }
            } else {
                for (int rank : others) {
                    try (RetainedMessage message = connected.channel(rank).receive(TIMEOUT)) {
                        onGreeting(message);
                    }
                }
            }
            expect(job + "'s greeters", greeters.stream().sorted().toList(), others);
            connected.barrier(TIMEOUT);
        }

        private void onGreeting(Message message) {
            expect("the rank behind a channel", requireNonNull(mesh).rankOf(message.channel()), message.tag());
            greeters.add(message.tag());
        }

        private void make(int call, boolean otherCall) {
            host.sleep(Duration.ofNanos(
                    new SplittableRandom(seed + 64L * call + job.rank()).nextInt(1 << (call % 3 * 14))));
            boolean exchange = ((seed >> call & 1) == 0) != otherCall;
            byte[] own = value(call, job.rank());
            arrivals[call][job.rank()] = host.nanoTime();
            if (means == Means.MESH_AT_LAST && call == calls) {
                if (otherCall) {
                    job.barrier(TIMEOUT);
                } else {
                    connect();
                }
                return;
            }
            List<byte[]> values = collect(exchange, own);
            stage.clock.expectAt(
                    "the end of " + job + "'s call " + call,
                    Arrays.stream(arrivals[call]).max().orElseThrow(),
                    host.nanoTime());
            Arrays.fill(own, (byte) 0);
            expect("the number of values", values.size(), exchange ? size : 0);
            for (int rank = 0; rank < values.size(); rank++) {
                expect("the first wrong byte of a value", Arrays.mismatch(values.get(rank), value(call, rank)), -1);
                Arrays.fill(values.get(rank), (byte) 0);
            }
        }

        private List<byte[]> collect(boolean exchange, byte[] own) {
            Mesh on = mesh;
            boolean handling = means == Means.MESH_WITH_HANDLER;
            if (exchange) {
                return on == null
                        ? job.exchange(own, patience)
                        : handling ? on.exchange(own, this::onGreeting, patience) : on.exchange(own, patience);
            }
            if (on == null) {
                job.barrier(patience);
            } else if (handling) {
                on.barrier(this::onGreeting, patience);
            } else {
                on.barrier(patience);
            }
            return List.of();
        }

        private void suffer() {
            boolean guilty = isCulprit(job.rank());
            if (guilty && (mishap == Mishap.LATE || mishap == Mishap.LEAVES)) {
                host.sleep(mishap == Mishap.LATE ? TIMEOUT.plusSeconds(1) : Duration.ofSeconds(1));
                arrivals[calls][job.rank()] = host.nanoTime();
                job.close();
                return;
            }
            if (mishap == Mishap.LATE || mishap == Mishap.NEVER_JOINS) {
                // The others come one by one, which must put off nobody's deadline.
                Duration delay = TIMEOUT.dividedBy(5).multipliedBy(Math.floorMod(seed + job.rank(), 4));
                host.sleep(delay);
                patience = TIMEOUT.minus(delay);
            }
            VerbsException failure = expectThrown("the last call of " + job, VerbsException.class, () -> {
                if (guilty && mishap == Mishap.INTERRUPTED) {
                    // The others have arrived by then, so this one would not have to wait.
                    host.sleep(Duration.ofSeconds(1));
                    Thread.currentThread().interrupt();
                    arrivals[calls][job.rank()] = host.nanoTime();
                    collect(false, new byte[0]);
                } else {
                    make(calls, guilty);
                }
            });
            expect("the interrupt flag", Thread.interrupted(), guilty && mishap == Mishap.INTERRUPTED);
            Reason reason = switch (mishap) {
                case LATE, NEVER_JOINS -> Reason.TIMED_OUT;
                case OTHER_CALL, NONE -> Reason.INVALID;
                case LEAVES, INTERRUPTED -> guilty ? Reason.INTERRUPTED : Reason.DISCONNECTED;
            };
            expect("why the last call of " + job + " failed", failure.reason(), reason);
            long due = reason == Reason.TIMED_OUT
                    ? arrivals[calls][job.rank()] + patience.toNanos()
                    : Arrays.stream(arrivals[calls]).max().orElseThrow();
            stage.clock.expectAt("the failure of " + job, due, host.nanoTime());
            if (reason == Reason.TIMED_OUT || reason == Reason.DISCONNECTED) {
                String named = size == CROWD ? " and 2 more " : "rank " + culprit % size + " ";
                expect(
                        "'" + failure.getMessage() + "' names the rank",
                        failure.getMessage().contains(named),
                        true);
            }
            expectThrown("a call out of step", IllegalStateException.class, () -> job.barrier(TIMEOUT));
            job.close();
        }
    }
}
