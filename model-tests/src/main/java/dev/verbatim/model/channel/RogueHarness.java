package dev.verbatim.model.channel;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An endpoint that serves one honest client while rogue peers come and go. */
public final class RogueHarness implements AutoCloseable {
    static final int WINDOW = 8;
    static final long MAX_MESSAGE_BYTES = 1 << 16;

    /** What the honest client's messages are made of, and no rogue may ever see. */
    private static final byte SECRET = (byte) 0xA7;

    /** How rogues' channels ended, and what the rogues achieved before. */
    final Set<String> seen = new TreeSet<>();

    private final RandomGenerator random;
    private final Generator generator;
    private final Host host;
    private final Device rogueDevice;
    private final Endpoint victim;
    private final Endpoint client;
    private final InetSocketAddress address;
    private final Channel honest;
    private final Deque<Payload> unanswered = new ArrayDeque<>();
    private final Deque<RetainedMessage> toAnswer = new ArrayDeque<>();
    private final List<RetainedMessage> roguesMessages = new ArrayList<>();
    private final Arena arena;
    private @Nullable Channel served;
    private @Nullable RoguePeer rogue;

    /** Whether the service answers a rogue's messages, which makes more things legal for it. */
    private boolean answering = true;

    private int lastTag;

    /** With one rail, no address that a rogue makes up is ever connected to. */
    public RogueHarness(Host victimHost, Host clientHost, Host rogueHost, int rails, long seed) {
        random = new SplittableRandom(seed);
        generator = new Generator(random);
        host = victimHost;
        arena = host.openArena();
        EndpointConfig config = EndpointConfig.defaults()
                .with(Setting.RAILS, rails)
                .with(Setting.WINDOW, WINDOW)
                .with(Setting.BUFFER_BYTES, 1024)
                .with(Setting.POOL_INITIAL, 64)
                .with(Setting.POOL_GROWTH, 32)
                .with(Setting.SHARED_RECEIVES, generator.oneIn(2))
                .with(Setting.SHARED_RECEIVES_INITIAL, 16)
                .with(Setting.MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES)
                .with(Setting.RING_SLOTS, 4)
                .with(Setting.RING_SLOT_BYTES, 160)
                .with(Setting.RING_THRESHOLD, generator.pick(0, 0, 2))
                .with(Setting.RENDEZVOUS, generator.pick(RendezvousMode.values()))
                .with(Setting.MEMORY_WINDOWS, generator.oneIn(2));
        victim = Endpoint.open(victimHost, config);
        client = Endpoint.open(clientHost, config);
        rogueDevice = rogueHost.openDevice();
        try (Device device = victimHost.openDevice()) {
            address = victim.listen(anyPortOf(device));
        }
        honest = client.startConnect(address, Pump.PATIENCE);
        pumpUntil("the honest client to connect", () -> honest.isOpen() && served != null);
    }

    /** Lets one rogue do its worst, and checks that this costs no more than its own channel. */
    public void rideOutRogue() {
        withRogue(peer -> {
            if (connect(peer)) {
                for (int left = random.nextInt(16); left > 0 && isConnected(peer); left--) {
                    sendHonestly();
                    peer.misbehave();
                    if (!generator.oneIn(3)) {
                        pumpUntil("the rogue's packets to arrive", peer::poll);
                    }
                }
                peer.send(new byte[] {1, 2, 3});
            }
        });
    }

    /** Lets a rogue break one rule, and checks that it is blamed for that. */
    public void punish(Breach breach) {
        answering = false;
        withRogue(peer -> {
            Channel channel = call(peer, breach.greeting.apply(new Hello(1, 0, 8, 1024, 0, 1 << 20, 0).toBytes()));
            pumpUntil(
                    "the end of the set-up",
                    () -> channel.state() != Channel.State.CONNECTING
                            && requireNonNull(peer.connection).poll() != Connection.State.CONNECTING);
            switch (breach.prelude) {
                case GREETING, NOTHING -> {}
                case RING -> {
                    // Behind a gap, so that the rogue's first packet is still to come.
                    IntStream.of(2, 3).forEach(ahead -> peer.send(Breach.message(ahead)));
                    pumpUntil("a ring", peer::hasRing);
                }
                case COPYING -> {
                    peer.send(Breach.request(100, false, List.of()));
                    pumpUntil("a grant", () -> peer.granted);
                }
                case ANNOUNCED -> {
                    var _ = channel.trySend(0, arena.allocate(RoguePeer.LARGE_BYTES));
                    pumpUntil("a request", () -> peer.requested);
                }
            }
            breach.deed.accept(peer);
            pumpUntil("the end of a channel after " + breach, () -> channel.state() == Channel.State.CLOSED);
            expect(
                    "the end of a channel after " + breach,
                    channel.failure().map(ChannelException::kind).orElse(null),
                    ChannelException.Kind.PROTOCOL_VIOLATION);
        });
        answering = true;
    }

    private void withRogue(Consumer<RoguePeer> deeds) {
        try (RoguePeer peer = new RoguePeer(rogueDevice, random)) {
            rogue = peer;
            deeds.accept(peer);
            sendHonestly();
            pumpUntil(
                    "the rogue's channel to close",
                    () -> victim.channels().equals(List.of(requireNonNull(served))) && unanswered.isEmpty());
            peer.loot().forEach(RogueHarness::expectNoSecret);
            if (peer.ringWrites > 0) {
                seen.add("ring written");
            }
        }
        rogue = null;
        roguesMessages.forEach(RetainedMessage::close);
        roguesMessages.clear();
    }

    /** Ends the honest channel in order, and checks that the rogues have left nothing behind. */
    public void finish() {
        honest.startShutdown(Pump.PATIENCE);
        pumpUntil(
                "an orderly end",
                () -> victim.channels().isEmpty() && client.channels().isEmpty());
        victim.poll(new Service());
        Conservation.expectAllReturned(victim);
    }

    private boolean connect(RoguePeer peer) {
        byte[] hello = generator.oneIn(4) ? peer.forger.damage(peer.forger.hello()) : peer.forger.hello();
        byte[] privateData = Arrays.copyOf(hello, Math.min(hello.length, Connection.MAX_CONNECT_BYTES));
        if (generator.oneIn(4)) {
            call(peer, privateData);
        } else {
            peer.connection = peer.queuePair.startConnect(address, privateData, Pump.PATIENCE);
        }
        pumpUntil(
                "an answer to the rogue", () -> requireNonNull(peer.connection).poll() != Connection.State.CONNECTING);
        if (!isConnected(peer)) {
            seen.add("greeting refused");
        }
        return isConnected(peer);
    }

    /** Has the victim call the rogue, which answers with a greeting. */
    private Channel call(RoguePeer peer, byte[] greeting) {
        try (Listener listener = rogueDevice.host().listen(anyPortOf(rogueDevice))) {
            Channel channel = victim.startConnect(listener.address(), Pump.PATIENCE);
            pumpUntil("the victim to call", () -> accept(peer, listener, greeting));
            return channel;
        }
    }

    private static boolean accept(RoguePeer peer, Listener listener, byte[] privateData) {
        try (ConnectionRequest request = listener.poll()) {
            if (request != null) {
                peer.connection = request.startAccept(peer.queuePair, privateData, Pump.PATIENCE);
            }
            return request != null;
        }
    }

    private static boolean isConnected(RoguePeer peer) {
        return requireNonNull(peer.connection).poll() == Connection.State.ESTABLISHED;
    }

    private void sendHonestly() {
        Payload payload = new Payload(++lastTag, generator.pick(16, 100, 900, 2500));
        if (honest.trySend(payload.tag(), secret(payload.length()), 0).accepted()) {
            unanswered.add(payload);
        }
    }

    private void pumpUntil(String goal, BooleanSupplier condition) {
        long deadline = host.deadlineAfter(Duration.ofSeconds(10));
        while (true) {
            if (rogue != null) {
                rogue.poll();
            }
            int work = victim.poll(new Service()) + client.poll(this::onAnswer) + answer();
            expect("the honest channel's failure", honest.failure(), Optional.empty());
            if (condition.getAsBoolean()) {
                return;
            }
            if (work == 0 && !host.tryIdle(deadline)) {
                throw new AssertionError("a stall, where the model allows only " + goal);
            }
        }
    }

    private int answer() {
        int answered = 0;
        while (!toAnswer.isEmpty()
                && requireNonNull(served)
                        .trySend(toAnswer.element().tag(), toAnswer.element().toByteArray(), 0)
                        .accepted()) {
            toAnswer.remove().close();
            answered++;
        }
        return answered;
    }

    private void onAnswer(Message message) {
        Payload expected = unanswered.remove();
        expect("the tag of an answer", message.tag(), expected.tag());
        expect(
                "the first wrong byte of an answer",
                Arrays.mismatch(message.toByteArray(), secret(expected.length())),
                -1);
    }

    private final class Service implements EventHandler {
        @Override
        public void onAccepted(Channel channel) {
            if (served == null) {
                served = channel;
            }
        }

        @Override
        public void onMessage(Message message) {
            Channel channel = message.channel();
            if (channel.equals(served)) {
                toAnswer.add(message.retain());
                return;
            }
            // A service may well send this back, so it must hold nothing but what the rogue put there.
            expectNoSecret(message.toByteArray());
            seen.add(message.length() > 100 ? "large message delivered" : "message delivered");
            if (generator.oneIn(4)) {
                roguesMessages.add(message.retain());
            }
            int length = generator.pick(3, 21, RoguePeer.LARGE_BYTES);
            if (answering && channel.isOpen() && length <= channel.maxMessageBytes()) {
                var _ = channel.trySend(0, arena.allocate(length));
            }
        }

        @Override
        public void onClosed(Channel channel, @Nullable ChannelException cause) {
            if (cause != null && (channel.equals(served) || isUnchecked(cause))) {
                throw new AssertionError("a rogue harmed another channel, or got past the checks", cause);
            }
            seen.add(cause == null ? "orderly end" : cause.kind().name());
        }
    }

    /** A rail's address on another kind of network is refused as a local setting, since an honest peer can have one too. */
    private static boolean isUnchecked(ChannelException cause) {
        String message = String.valueOf(cause.getMessage());
        return cause.kind() == ChannelException.Kind.LOCAL_FAILURE
                && !message.contains("select GIDs of one IP version")
                && !message.contains("open a port on the same network");
    }

    private static byte[] secret(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, SECRET);
        return bytes;
    }

    private static void expectNoSecret(byte[] bytes) {
        int run = 0;
        for (byte each : bytes) {
            run = each == SECRET ? run + 1 : 0;
            if (run == 5) {
                throw new AssertionError("a rogue got hold of another channel's bytes");
            }
        }
    }

    private static InetSocketAddress anyPortOf(Device device) {
        return new InetSocketAddress(device.port().addresses().getFirst(), 0);
    }

    @Override
    public void close() {
        client.abort();
        victim.abort();
        rogueDevice.close();
        arena.close();
    }
}
