package dev.verbatim.model.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two endpoints of one host, driven by one thread, exchange messages by every path on two rails over two devices. */
@Tag("neutral")
class EveryPathTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final int LARGE = 70_001;

    @ParameterizedTest
    @CsvSource({
        "GET, true, true, getMessages",
        "GET, false, false, getMessages",
        "PUT, true, false, putMessages",
        "PUT, false, true, putMessages",
        "COPY, true, true, copyMessages"
    })
    void messagesAreEchoedInOrder(RendezvousMode mode, boolean windows, boolean sharedReceives, String path) {
        try (Host host = Verbs.open();
                Arena arena = Arena.ofConfined()) {
            EndpointConfig config = twoDevices(host)
                    .with(Setting.RENDEZVOUS, mode)
                    .with(Setting.MEMORY_WINDOWS, windows)
                    .with(Setting.SHARED_RECEIVES, sharedReceives);
            try (Endpoint server = Endpoint.open(host, config);
                    Endpoint client = Endpoint.open(host, config)) {
                List<ByteBuffer> sent = new ArrayList<>();
                List<ByteBuffer> echoed = new ArrayList<>();
                Channel channel = client.startConnect(listen(server), TIMEOUT);
                IntSupplier poll = () -> server.poll(message -> echo(message, arena))
                        + client.poll(message -> echoed.add(ByteBuffer.wrap(message.toByteArray())));
                runUntil(host, poll, channel::isOpen);

                for (int round = 0; round < 3; round++) {
                    for (int size : new int[] {0, 1, 32, 100, 4056, 9000, LARGE, 7, 8, 9, 2000, 64}) {
                        byte[] bytes = new byte[size];
                        new SplittableRandom(sent.size()).nextBytes(bytes);
                        sent.add(ByteBuffer.wrap(bytes));
                        MemorySegment source = arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes);
                        runUntil(host, poll, () -> channel.trySend(0, source).accepted());
                    }
                    runUntil(host, poll, () -> echoed.size() == sent.size());
                }
                channel.startShutdown(TIMEOUT);
                runUntil(
                        host,
                        poll,
                        () -> client.channels().isEmpty() && server.channels().isEmpty());

                assertThat(echoed).isEqualTo(sent);
                assertThat(channel.counters().get(Counter.RAILS)).isEqualTo(2);
                for (Endpoint endpoint : List.of(client, server)) {
                    Map<String, Long> counted = endpoint.counters().snapshot();
                    assertThat(counted).containsEntry(path, 3L).containsEntry("channelsFailed", 0L);
                    assertThat(counted.get("ringMessages")).isPositive();
                    assertThat(counted.get("sendMessages")).isPositive();
                }
            }
        }
    }

    @Test
    void exposedMemoryIsReachedAndAPeerThatClosesLeavesItsMessagesBehind() {
        try (Host host = Verbs.open();
                Arena arena = Arena.ofConfined();
                Endpoint server = Endpoint.open(host, twoDevices(host));
                Endpoint client = Endpoint.open(host, twoDevices(host));
                ExposedMemory exposed = server.expose(
                        arena.allocate(LARGE, 8), Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC)) {
            Channel out = client.startConnect(listen(server), TIMEOUT);
            runUntil(
                    host,
                    () -> server.progress() + client.progress(),
                    () -> out.isOpen() && server.channels().getFirst().isOpen());
            Channel in = server.accept(TIMEOUT);
            MemorySegment back = arena.allocate(LARGE, 8);

            out.write(exposed.handle(), 0, arena.allocate(LARGE).fill((byte) 1), TIMEOUT);
            assertThat(out.fetchAdd(exposed.handle(), 8, 1, TIMEOUT)).isEqualTo(0x0101_0101_0101_0101L);
            out.read(exposed.handle(), 0, back, TIMEOUT);
            out.send(5, new byte[3]);
            out.close();

            assertThat(back.mismatch(exposed.segment())).isEqualTo(-1);
            assertThat(back.get(ValueLayout.JAVA_LONG, 8)).isEqualTo(0x0101_0101_0101_0102L);
            assertThat(server.progressUntil(() -> in.state() == Channel.State.CLOSED, TIMEOUT))
                    .isTrue();
            assertThat(in.failure()).isEmpty();
            try (RetainedMessage last = in.receive(TIMEOUT)) {
                assertThat(last.tag()).isEqualTo(5);
            }
        }
    }

    private static EndpointConfig twoDevices(Host host) {
        assertThat(host.devices()).hasSizeGreaterThanOrEqualTo(2);
        return EndpointConfig.defaults()
                .with(
                        Setting.DEVICES,
                        host.devices().stream()
                                .limit(2)
                                .map(device -> DevicePort.parse(device.name()))
                                .toList())
                .with(Setting.POOL_INITIAL, 64)
                .with(Setting.POOL_GROWTH, 32)
                .with(Setting.SHARED_RECEIVES_INITIAL, 16)
                .with(Setting.WINDOW, 8);
    }

    private static InetSocketAddress listen(Endpoint server) {
        InetAddress own = server.group().devices().getFirst().port().addresses().getFirst();
        return server.listen(new InetSocketAddress(own, 0));
    }

    /** A large echo outlasts the handler, so it is sent from a copy. */
    private static void echo(Message message, Arena arena) {
        MemorySegment copy = arena.allocate(message.length()).copyFrom(message.segment());
        assertThat(message.channel().trySend(0, copy).accepted()).isTrue();
    }

    private static void runUntil(Host host, IntSupplier poll, BooleanSupplier condition) {
        long deadline = host.deadlineAfter(TIMEOUT);
        while (!condition.getAsBoolean()) {
            if (poll.getAsInt() == 0) {
                host.idle(deadline);
            }
        }
    }
}
