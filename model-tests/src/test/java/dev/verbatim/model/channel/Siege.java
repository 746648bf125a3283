package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Dice;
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
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** An endpoint that serves one honest client while rogue peers come and go. */
final class Siege implements AutoCloseable {
    /** What the honest client's messages are made of, and no rogue may ever see. */
    private static final byte SECRET = (byte) 0xA7;

    /** How rogues' channels ended, and what the rogues achieved before. */
    final Set<String> seen = new TreeSet<>();

    private final RandomGenerator random;
    private final Dice dice;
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
    private Channel served;
    private RoguePeer rogue;
    private int lastTag;

    /** With one rail, no address that a rogue makes up is ever connected to. */
    Siege(Host victimHost, Host clientHost, Host rogueHost, int rails, long seed) {
        random = new SplittableRandom(seed);
        dice = new Dice(random);
        host = victimHost;
        arena = host.openArena();
        EndpointConfig config = EndpointConfig.defaults()
                .with(Setting.RAILS, rails)
                .with(Setting.WINDOW, 8)
                .with(Setting.BUFFER_BYTES, 1024)
                .with(Setting.POOL_INITIAL, 64)
                .with(Setting.POOL_GROWTH, 32)
                .with(Setting.SHARED_RECEIVES, dice.oneIn(2))
                .with(Setting.SHARED_RECEIVES_INITIAL, 16)
                .with(Setting.MAX_MESSAGE_BYTES, 1L << 16)
                .with(Setting.RING_SLOTS, 4)
                .with(Setting.RING_SLOT_BYTES, 160)
                .with(Setting.RING_THRESHOLD, dice.pick(0, 0, 2))
                .with(Setting.RENDEZVOUS, dice.pick(RendezvousMode.values()))
                .with(Setting.MEMORY_WINDOWS, dice.oneIn(2));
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
    void rideOutRogue() {
        try (RoguePeer opened = new RoguePeer(rogueDevice, random)) {
            rogue = opened;
            if (connectRogue()) {
                for (int left = random.nextInt(16); left > 0 && isRogueConnected(); left--) {
                    sendHonestly();
                    rogue.misbehave();
                    if (!dice.oneIn(3)) {
                        pumpUntil("the rogue's packets to arrive", rogue::poll);
                    }
                }
                rogue.send(new byte[] {1, 2, 3});
            }
            sendHonestly();
            pumpUntil(
                    "the rogue's channel to close",
                    () -> victim.channels().equals(List.of(served)) && unanswered.isEmpty());
            rogue.loot().forEach(Siege::expectNoSecret);
            if (rogue.ringWrites > 0) {
                seen.add("ring written");
            }
        }
        rogue = null;
        roguesMessages.forEach(RetainedMessage::close);
        roguesMessages.clear();
    }

    /** Ends the honest channel in order, and checks that the rogues have left nothing behind. */
    void finish() {
        honest.startShutdown(Pump.PATIENCE);
        pumpUntil(
                "an orderly end",
                () -> victim.channels().isEmpty() && client.channels().isEmpty());
        victim.poll(new Service());
        Conservation.expectAllReturned(victim);
    }

    private boolean connectRogue() {
        byte[] hello = dice.oneIn(4) ? rogue.forger.damage(rogue.forger.hello()) : rogue.forger.hello();
        byte[] privateData = Arrays.copyOf(hello, Math.min(hello.length, Connection.MAX_CONNECT_BYTES));
        if (dice.oneIn(4)) {
            try (Listener listener = rogueDevice.host().listen(anyPortOf(rogueDevice))) {
                victim.startConnect(listener.address(), Pump.PATIENCE);
                pumpUntil("the victim to call", () -> accept(listener, privateData));
            }
        } else {
            rogue.connection = rogue.queuePair.startConnect(address, privateData, Pump.PATIENCE);
        }
        pumpUntil("an answer to the rogue", () -> rogue.connection.poll() != Connection.State.CONNECTING);
        if (!isRogueConnected()) {
            seen.add("greeting refused");
        }
        return isRogueConnected();
    }

    private boolean accept(Listener listener, byte[] privateData) {
        try (ConnectionRequest request = listener.poll()) {
            if (request != null) {
                rogue.connection = request.startAccept(rogue.queuePair, privateData, Pump.PATIENCE);
            }
            return request != null;
        }
    }

    private boolean isRogueConnected() {
        return rogue.connection.poll() == Connection.State.ESTABLISHED;
    }

    private void sendHonestly() {
        Payload payload = new Payload(++lastTag, dice.pick(16, 100, 900, 2500));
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
            assertThat(honest.failure()).isEmpty();
            if (condition.getAsBoolean()) {
                return;
            }
            assertThat(work > 0 || host.tryIdle(deadline))
                    .as("waiting for %s", goal)
                    .isTrue();
        }
    }

    private int answer() {
        int answered = 0;
        while (!toAnswer.isEmpty()
                && served.trySend(toAnswer.peek().tag(), toAnswer.peek().toByteArray(), 0)
                        .accepted()) {
            toAnswer.remove().close();
            answered++;
        }
        return answered;
    }

    private void onAnswer(Message message) {
        Payload expected = unanswered.remove();
        assertThat(message.tag()).isEqualTo(expected.tag());
        assertThat(message.toByteArray()).isEqualTo(secret(expected.length()));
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
            if (dice.oneIn(4)) {
                roguesMessages.add(message.retain());
            }
            int length = dice.pick(3, 21, RoguePeer.LARGE_BYTES);
            if (channel.isOpen() && length <= channel.maxMessageBytes()) {
                channel.trySend(0, arena.allocate(length));
            }
        }

        @Override
        public void onClosed(Channel channel, ChannelException cause) {
            if (cause != null && (channel.equals(served) || cause.kind() == ChannelException.Kind.LOCAL_FAILURE)) {
                throw new AssertionError("a rogue harmed another channel, or got past the checks", cause);
            }
            seen.add(cause == null ? "orderly end" : cause.kind().name());
        }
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
