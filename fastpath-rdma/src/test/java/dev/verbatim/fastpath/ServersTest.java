package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.RejectedExecutionException;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** What a server needs beside sending and receiving. */
final class ServersTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Duration DAY = Duration.ofDays(1);
    private static final EventHandler NO_MESSAGES = _ -> fail("a message has come");

    private static Endpoint open(Host host) {
        return Endpoint.open(host, EndpointConfig.defaults());
    }

    private static void spawnEcho(Simulation sim) {
        sim.spawnDaemon("server", host -> {
            try (Endpoint endpoint = open(host)) {
                endpoint.listen(host.resolve("*:1"));
                EventHandler echo = EventHandler.replying(Message::segment);
                while (true) {
                    endpoint.poll(echo, DAY);
                }
            }
        });
    }

    private static Channel connect(Endpoint endpoint) {
        endpoint.host().sleep(Duration.ofSeconds(1));
        return endpoint.connect(endpoint.host().resolve("server:1"), TIMEOUT);
    }

    private static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    private static void expect(Channel channel, byte[] bytes) {
        try (RetainedMessage reply = channel.receive(TIMEOUT)) {
            assertArrayEquals(bytes, reply.toByteArray());
        }
    }

    @SimulationTest(seeds = 10)
    void aClientThatStopsReadingOrDiesHoldsUpNoOther(Simulation sim) {
        spawnEcho(sim);
        sim.spawn("client", host -> {
            try (Endpoint endpoint = open(host)) {
                Channel deaf = connect(endpoint);
                Channel dying = connect(endpoint);
                int sent = 0;
                for (int round = 0; round < 300; round++) {
                    sent += deaf.trySend(0, bytes(3000 + sent), 0).accepted() ? 1 : 0;
                    var _ = dying.trySend(0, bytes(round % 8 == 0 ? 20_000 : 3000), 0);
                    endpoint.progressUntil(() -> false, Duration.ofMillis(1));
                }
                assertThat(sent).isLessThan(300);
                dying.abort();
                endpoint.progressUntil(() -> false, Duration.ofMinutes(1));
                Channel other = connect(endpoint);
                other.send(0, bytes(50_000));
                expect(other, bytes(50_000));
                for (int index = 0; index < sent; index++) {
                    expect(deaf, bytes(3000 + index));
                }
            }
            return null;
        });
        sim.run();
    }

    @SimulationTest(seeds = 8)
    void aServerWithNoChannelHearsThatItsDeviceHasFailed(Simulation sim) {
        List<VerbsException> causes = new ArrayList<>();
        EventHandler handler = new EventHandler() {
            @Override
            public void onMessage(Message message) {}

            @Override
            public void onDeviceFailed(Endpoint endpoint, VerbsException cause) {
                causes.add(cause);
            }
        };
        sim.after(Duration.ofSeconds(5), () -> sim.failDevice("server", "sim0"));
        sim.spawn("server", host -> {
            try (Endpoint endpoint = open(host)) {
                endpoint.listen(host.resolve("*:7471"));
                while (causes.isEmpty()) {
                    endpoint.poll(handler, Duration.ofHours(1));
                }
            }
            return null;
        });
        sim.run();
        assertThat(causes).allMatch(cause -> cause.reason() == VerbsException.Reason.DEVICE_FAILED);
    }

    @SimulationTest(seeds = 10)
    void gatheredPartsArriveAsOneMessage(Simulation sim) {
        spawnEcho(sim);
        sim.spawn("client", host -> {
            try (Endpoint endpoint = open(host)) {
                Channel channel = connect(endpoint);
                for (int size : new int[] {0, 1, 100, 5000, 60_000, 100, 100, 100, 100, 100, 100, 100, 100, 100}) {
                    MemorySegment whole = MemorySegment.ofArray(bytes(size));
                    List<MemorySegment> parts = new ArrayList<>();
                    for (long done = 0; done < size; done += parts.getLast().byteSize()) {
                        parts.add(whole.asSlice(done, host.random().nextLong(Math.min(size - done, 20_000) + 1)));
                    }
                    channel.sendGathered(0, parts, TIMEOUT);
                    expect(channel, bytes(size));
                    assertTrue(channel.trySendGathered(0, parts, 0).accepted());
                    parts.clear();
                    expect(channel, bytes(size));
                }
            }
            return null;
        });
        sim.run();
    }

    @SimulationTest(seeds = 30)
    void tasksRunInOrderOnTheOwnersThreadOrAreRefused(Simulation sim) {
        sim.spawn("a", host -> {
            Thread owner = Thread.currentThread();
            List<Integer> ran = new ArrayList<>();
            Task<Integer> giver;
            try (Endpoint endpoint = open(host)) {
                giver = host.spawn("giver", () -> {
                    for (int given = 0; ; given++) {
                        int number = given;
                        host.sleep(Duration.ofNanos(host.random().nextLong(400_000)));
                        try {
                            endpoint.execute(() -> {
                                assertSame(owner, Thread.currentThread());
                                assertEquals(List.of(), endpoint.channels());
                                assertEquals(ran.size(), number);
                                ran.add(number);
                            });
                        } catch (RejectedExecutionException closed) {
                            return given;
                        }
                    }
                });
                while (ran.size() < 20) {
                    assertThat(endpoint.poll(NO_MESSAGES, DAY)).isPositive();
                }
                host.sleep(Duration.ofMillis(1));
            }
            assertEquals(giver.join(TIMEOUT), ran.size());
            return null;
        });
        sim.run();
    }

    @SimulationTest(seeds = 10)
    void channelsKnowBothAddressesAndOutliveTheirListener(Simulation sim) {
        sim.spawn("a", host -> {
            try (Endpoint endpoint = open(host);
                    Listener own = host.listen(host.resolve("*:2"))) {
                InetSocketAddress bound = endpoint.listen(host.resolve("*:1"));
                Channel first = endpoint.connect(host.resolve("a:1"), TIMEOUT);
                Channel accepted = endpoint.accept(TIMEOUT);
                assertEquals(host.resolve("a:1"), accepted.localAddress());
                assertEquals(accepted.remoteAddress(), first.localAddress());
                endpoint.stopListening(bound);
                assertThrows(IllegalArgumentException.class, () -> endpoint.stopListening(bound));
                assertEquals(
                        ChannelException.Kind.REJECTED,
                        assertThrows(ChannelException.class, () -> endpoint.connect(host.resolve("a:1"), TIMEOUT))
                                .kind());
                first.send(0, bytes(1));
                expect(accepted, bytes(1));

                List<Channel> taken = new ArrayList<>();
                endpoint.whenReady(own, () -> taken.add(endpoint.startAccept(own.poll())));
                Channel second = endpoint.startConnect(host.resolve("a:2"), TIMEOUT);
                while (!second.isOpen()) {
                    endpoint.poll(NO_MESSAGES, DAY);
                }
                second.send(0, bytes(2));
                expect(taken.getFirst(), bytes(2));
                assertNull(endpoint.tryAccept());
            }
            return null;
        });
        sim.run();
    }

    @Test
    void aFailureThatNoHandlerTakesIsLogged() {
        List<LogRecord> logged = new ArrayList<>();
        Logger logger = Logger.getLogger("dev.verbatim.fastpath");
        logger.setFilter(record -> !logged.add(record));
        try (Simulation sim = Simulation.builder().hazardChecks(false).build();
                Endpoint endpoint = open(sim.addHost("a"))) {
            endpoint.startConnect(endpoint.host().resolve("a:1"), TIMEOUT);
            endpoint.poll(NO_MESSAGES, TIMEOUT);
        } finally {
            logger.setFilter(null);
        }
        assertEquals(1, logged.size());
        assertEquals(Level.WARNING, logged.getFirst().getLevel());
        assertThat(logged.getFirst().getMessage()).contains("nothing listens", "onClosed");
    }
}
