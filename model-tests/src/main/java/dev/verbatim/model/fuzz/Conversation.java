package dev.verbatim.model.fuzz;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.ChannelSetup;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * A client and a server that use a channel's blocking calls while things break. Each must be given an exact prefix of what
 * the other sent; a call may fail only after a destructive fault, and must then do so well before its own timeout and
 * with a kind that the fault explains. They then start again on the same endpoints, which must work unless a device has failed.
 */
final class Conversation {
    private static final int LINES = 25;
    private static final int PORT = 7471;
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(4);
    private static final Duration SET_UP_TIMEOUT = Duration.ofSeconds(8);
    private static final Duration DEADLINE = Duration.ofSeconds(15);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

    /** Longer than a partition, a port's outage or a restart. */
    private static final Duration RECOVERY = Duration.ofSeconds(3);

    /** One message, whose bytes follow from its tag. The receiver may be slow to ask for it. */
    private record Line(boolean fromClient, int tag, int length, boolean onHeap, int delayMicros) {
        static Line draw(RandomGenerator random) {
            Generator generator = new Generator(random);
            return new Line(
                    !generator.oneIn(3),
                    random.nextInt(1 << 20),
                    random.nextInt(generator.pick(24, 200, 6000)),
                    generator.oneIn(3),
                    generator.pick(0, 0, 0, 50));
        }

        byte[] bytes(Channel channel) {
            byte[] bytes = new byte[(int) Math.min(length, channel.maxMessageBytes())];
            new SplittableRandom(tag).nextBytes(bytes);
            return bytes;
        }
    }

    private final Simulation sim;
    private final ChannelSetup setup;
    private final List<Line> lines;
    private boolean accepting;
    private boolean serverHasGivenUp;

    Conversation(Simulation sim, ChannelSetup setup) {
        this.sim = sim;
        this.setup = setup;
        this.lines = sim.workload(LINES, Line::draw);
    }

    /** Runs it on two hosts that exist. The server is a daemon, so that its host can crash and restart. */
    void run(String client, String server) {
        sim.spawnDaemon(server, this::serve);
        sim.spawn(client, host -> call(host, server));
        sim.run();
    }

    private void serve(Host host) {
        accepting = false;
        try {
            converse(host, setup.b(), endpoint -> {
                endpoint.listen(host.resolve(host.name() + ":" + PORT));
                while (!hasStruck(Fault.DEVICE_ERROR)) {
                    accepting = true;
                    Channel channel;
                    try {
                        channel = endpoint.accept(CALL_TIMEOUT.multipliedBy(10));
                    } finally {
                        accepting = false;
                    }
                    attempt(endpoint, false, 0, () -> channel);
                }
            });
            serverHasGivenUp = true;
        } catch (VerbsException end) {
            expect("why the server stopped", end.reason(), VerbsException.Reason.INTERRUPTED);
        }
    }

    private boolean call(Host host, String server) {
        converse(host, setup.a(), endpoint -> {
            int explained = 0;
            while (!hasStruck(Fault.DEVICE_ERROR)) {
                await(host, () -> accepting || hasStruck(Fault.DEVICE_ERROR));
                if (attempt(
                        endpoint,
                        true,
                        explained,
                        () -> endpoint.connect(host.resolve(server + ":" + PORT), SET_UP_TIMEOUT))) {
                    sim.mark("channel: reconnected after damage", explained > 0);
                    break;
                }
                explained = damage().size();
                host.sleep(RECOVERY);
            }
        });
        await(host, () -> accepting || serverHasGivenUp);
        return true;
    }

    /** Opens an endpoint, as often as damage makes that necessary, and uses it. */
    private void converse(Host host, ChannelSetup.DamageHost damageHost, Consumer<Endpoint> use) {
        for (int explained = 0; !hasStruck(Fault.DEVICE_ERROR); host.sleep(RECOVERY)) {
            try (Endpoint endpoint = Endpoint.open(host, config(damageHost))) {
                use.accept(endpoint);
                return;
            } catch (VerbsException failure) {
                if (failure.reason() == VerbsException.Reason.INTERRUPTED) {
                    throw failure;
                }
                judge(failure, explained, Duration.ZERO);
                explained = damage().size();
            }
        }
    }

    /**
     * Holds the whole conversation on a new channel, and returns whether it ended in order.
     *
     * @param explained how many destructive faults are too old to excuse a failure
     */
    private boolean attempt(Endpoint endpoint, boolean client, int explained, Supplier<Channel> open) {
        Host host = endpoint.host();
        long callNanos = host.nanoTime();
        Channel channel = null;
        try (Arena arena = host.openArena()) {
            channel = open.get();
            for (Line line : lines) {
                callNanos = host.nanoTime();
                if (line.fromClient() == client) {
                    say(channel, line, arena);
                } else {
                    host.sleep(Duration.ofNanos(1000L * line.delayMicros()));
                    hear(channel, line);
                }
            }
            callNanos = host.nanoTime();
            channel.shutdown(CALL_TIMEOUT);
            channel.close();
            sim.mark("channel: damage ridden out", damage().size() > explained);
            return true;
        } catch (VerbsException failure) {
            if (failure.reason() == VerbsException.Reason.INTERRUPTED) {
                throw failure;
            }
            if (channel != null) {
                expectLost(channel, failure);
            }
            judge(failure, explained, Duration.ofNanos(host.nanoTime() - callNanos));
            return false;
        }
    }

    /** A call on an open channel fails only with the channel, and for the reason that the channel then gives. */
    private void expectLost(Channel channel, VerbsException failure) {
        Set<Kind> allowed = EnumSet.of(Kind.DISCONNECTED, Kind.UNREACHABLE);
        if (hasStruck(Fault.QUEUE_PAIR_ERROR) || hasStruck(Fault.DEVICE_ERROR)) {
            allowed.add(Kind.WORK_FAILED);
        }
        if (hasStruck(Fault.SETUP_FAILURE) || hasStruck(Fault.DEVICE_ERROR)) {
            allowed.add(Kind.LOCAL_FAILURE);
        }
        if (hasStruck(Fault.HOST_CRASH) || hasStruck(Fault.DEVICE_ERROR)) {
            allowed.add(Kind.PEER_SILENT);
        }
        if (hasStruck(Fault.HOST_CRASH)) {
            // A channel that brought a message is handed to its user, even if its set-up then never ends.
            allowed.add(Kind.TIMED_OUT);
        }
        boolean closed = channel.endpoint().progressUntil(() -> channel.state() == Channel.State.CLOSED, RECOVERY);
        Kind kind = channel.failure().map(ChannelException::kind).orElse(Kind.CLOSED);
        // A source that a failed device cannot register is refused before the channel has heard of that.
        boolean explained =
                failure instanceof ChannelException || failure.reason() == VerbsException.Reason.DEVICE_FAILED;
        if (!closed || !allowed.contains(kind) || !explained) {
            throw new AssertionError(
                    "a call failed on a channel that is " + channel.state() + " by " + kind + ", where " + damage()
                            + " allow only " + allowed,
                    failure);
        }
        channel.close();
    }

    private List<Fault> damage() {
        return sim.injections().stream()
                .map(Injection::fault)
                .filter(fault -> !fault.isSurvivable())
                .toList();
    }

    private boolean hasStruck(Fault fault) {
        return damage().contains(fault);
    }

    private static void say(Channel channel, Line line, Arena arena) {
        MemorySegment heap = MemorySegment.ofArray(line.bytes(channel));
        MemorySegment source =
                line.onHeap() ? heap : arena.allocate(heap.byteSize()).copyFrom(heap);
        try {
            channel.send(line.tag(), source, CALL_TIMEOUT);
        } finally {
            // However the send has ended, its source is free.
            source.fill((byte) 0);
        }
    }

    private static void hear(Channel channel, Line line) {
        try (RetainedMessage message = channel.receive(CALL_TIMEOUT)) {
            expect("the next message's tag", message.tag(), line.tag());
            expect("the first wrong byte of " + line, Arrays.mismatch(message.toByteArray(), line.bytes(channel)), -1);
        }
    }

    private void judge(VerbsException failure, int explained, Duration waited) {
        if (damage().size() <= explained) {
            throw new AssertionError(
                    "a call failed, though no new damage explains it: " + failure.getMessage(), failure);
        }
        if (failure instanceof ChannelException lost && lost.kind() == ChannelException.Kind.PROTOCOL_VIOLATION) {
            throw new AssertionError("an honest peer is blamed: " + failure.getMessage(), failure);
        }
        if (waited.compareTo(DEADLINE) > 0) {
            throw new AssertionError("damage was reported only after " + waited + ": " + failure.getMessage(), failure);
        }
        sim.mark("channel: damage reported", true);
    }

    private static EndpointConfig config(ChannelSetup.DamageHost damageHost) {
        return damageHost.simulated().with(Setting.PEER_TIMEOUT, PEER_TIMEOUT).with(Setting.TIMEOUT, SET_UP_TIMEOUT);
    }

    /** The simulation's time limit ends a wait that nothing else does. */
    private static void await(Host host, BooleanSupplier condition) {
        for (Duration nap = Duration.ofMillis(1); !condition.getAsBoolean(); nap = nap.multipliedBy(2)) {
            host.sleep(nap);
        }
    }
}
