package dev.verbatim.model.fuzz;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.channel.ChannelSetup;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A client and a server that use a channel's blocking calls while things break. Each must be given an exact prefix of what
 * the other sent; a call may fail only after a destructive fault, and must then do so well before its own timeout.
 */
final class Conversation {
    private static final int LINES = 25;
    private static final int PORT = 7471;
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(4);
    private static final Duration SET_UP_TIMEOUT = Duration.ofSeconds(8);
    private static final Duration DEADLINE = Duration.ofSeconds(15);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

    /** One message, whose bytes follow from its tag. The receiver may be slow to ask for it. */
    private record Line(boolean fromClient, int tag, int length, boolean onHeap, int delayMicros) {
        static Line draw(RandomGenerator random) {
            Dice dice = new Dice(random);
            return new Line(
                    !dice.oneIn(3),
                    random.nextInt(1 << 20),
                    random.nextInt(dice.pick(24, 200, 6000)),
                    dice.oneIn(3),
                    dice.pick(0, 0, 0, 50));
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
    private boolean listening;
    private boolean serverEnded;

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
        try {
            talk(host, setup.b(), false, endpoint -> {
                endpoint.listen(host.resolve(host.name() + ":" + PORT));
                listening = true;
                return endpoint.accept(SET_UP_TIMEOUT);
            });
        } finally {
            serverEnded = true;
        }
    }

    private boolean call(Host host, String server) {
        await(host, () -> listening || serverEnded);
        talk(host, setup.a(), true, endpoint -> endpoint.connect(host.resolve(server + ":" + PORT), SET_UP_TIMEOUT));
        await(host, () -> serverEnded);
        return true;
    }

    private void talk(Host host, ChannelSetup.Station station, boolean client, Function<Endpoint, Channel> open) {
        long callNanos = host.nanoTime();
        try (Arena arena = host.openArena();
                Endpoint endpoint = Endpoint.open(host, config(station))) {
            Channel channel = open.apply(endpoint);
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
            sim.mark("channel: damage ridden out", Subject.isDamaged(sim));
        } catch (VerbsException failure) {
            judge(failure, Duration.ofNanos(host.nanoTime() - callNanos));
        }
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

    private void judge(VerbsException failure, Duration waited) {
        if (!Subject.isDamaged(sim)) {
            throw new AssertionError("a call failed, though nothing is damaged: " + failure.getMessage(), failure);
        }
        if (failure instanceof ChannelException lost && lost.kind() == ChannelException.Kind.PROTOCOL_VIOLATION) {
            throw new AssertionError("an honest peer is blamed: " + failure.getMessage(), failure);
        }
        if (waited.compareTo(DEADLINE) > 0) {
            throw new AssertionError("damage was reported only after " + waited + ": " + failure.getMessage(), failure);
        }
        sim.mark("channel: damage reported", true);
    }

    private static EndpointConfig config(ChannelSetup.Station station) {
        return EndpointConfig.defaults()
                .with(station.settings())
                .with(
                        Setting.DEVICES,
                        IntStream.range(0, station.devices())
                                .mapToObj(each -> DevicePort.parse("sim" + each))
                                .toList())
                .with(Setting.PEER_TIMEOUT, PEER_TIMEOUT)
                .with(Setting.TIMEOUT, SET_UP_TIMEOUT);
    }

    /** The simulation's time limit ends a wait that nothing else does. */
    private static void await(Host host, BooleanSupplier condition) {
        for (Duration nap = Duration.ofMillis(1); !condition.getAsBoolean(); nap = nap.multipliedBy(2)) {
            host.sleep(nap);
        }
    }
}
