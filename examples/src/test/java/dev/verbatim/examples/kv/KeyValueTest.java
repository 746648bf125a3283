package dev.verbatim.examples.kv;

import static dev.verbatim.sim.fault.FaultMix.DESTRUCTIVE;
import static dev.verbatim.sim.fault.FaultMix.HOSTILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.examples.Demo;
import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KeyValueTest {
    private static final int CLIENTS = 3;
    private static final int ROUNDS = 12;
    private static final long SHARED_KEY = -1;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    @Test
    @Tag("neutral")
    void clientsReadWhatWasPutOnAnyProvider() {
        try (Host host = Verbs.open();
                Listener listener = host.listen(Demo.address(host))) {
            Task<Void> server = startServer(host, listener);
            try {
                List<Task<Integer>> clients = IntStream.range(0, CLIENTS)
                        .mapToObj(id -> host.spawn("client", () -> putAndGet(host, listener.address(), id)))
                        .toList();
                clients.forEach(client -> client.join(PATIENCE));
            } finally {
                stop(server);
            }
        }
    }

    @SimulationTest(seeds = 20, faults = HOSTILE)
    void clientsReadWhatWasPutOnAHostileNetwork(Simulation sim) {
        Host server = sim.addHost("server");
        try (Listener listener = server.listen(server.resolve("server:7471"))) {
            sim.spawnDaemon("server", host -> KeyValueServer.serve(host, listener));
            for (int client = 0; client < CLIENTS; client++) {
                int id = client;
                sim.spawn("client" + id, host -> putAndGet(host, listener.address(), id));
            }
            sim.run();
        }
    }

    @SimulationTest(seeds = 30, faults = DESTRUCTIVE)
    void aClientGetsTheRightValueOrAnErrorAndCanThenStartAgain(Simulation sim) {
        sim.spawnDaemon(
                "server",
                host -> retry(host, () -> {
                    try (Listener listener = host.listen(host.resolve("server:7471"))) {
                        KeyValueServer.serve(host, listener);
                    }
                }));
        List<Task<Boolean>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(id -> sim.spawn(
                        "client" + id, host -> retry(host, () -> putAndGet(host, host.resolve("server:7471"), id))))
                .toList();
        sim.run();

        // Of all the faults, only a device's failure lasts.
        if (sim.injections().stream().noneMatch(injection -> injection.fault() == Fault.DEVICE_ERROR)) {
            assertThat(clients).allMatch(Task::get);
        }
        IntStream.range(0, CLIENTS)
                .forEach(
                        id -> assertThat(sim.usage("client" + id).openObjects()).isZero());
    }

    @Test
    void aClientThatMeetsAHalfWrittenEntryReadsItAgain() {
        withServer((host, server) -> {
            try (KeyValueClient reader = new KeyValueClient(host, server)) {
                assertThat(reader.put(SHARED_KEY, value(7))).isTrue();
                Task<Integer> writer = host.spawn("writer", () -> putAndGet(host, server, 1));
                while (!writer.isDone()) {
                    byte[] shared = reader.get(SHARED_KEY).orElseThrow();
                    assertThat(shared).isEqualTo(value(shared[0]));
                }
                assertThat(reader.tornReads()).isPositive();
                writer.get();
            }
        });
    }

    @Test
    void aFullTableRefusesNewKeysAndKeepsTheOldOnes() {
        withServer((host, server) -> {
            try (KeyValueClient client = new KeyValueClient(host, server)) {
                for (int key = 0; key < Table.ENTRIES; key++) {
                    assertThat(client.put(key, value(key))).isTrue();
                }
                assertThat(client.put(SHARED_KEY, value(1))).isFalse();
                assertThat(client.get(SHARED_KEY)).isEmpty();
                assertThat(client.get(Table.ENTRIES - 1)).contains(value(Table.ENTRIES - 1));
            }
        });
    }

    @Test
    void aMalformedRequestCostsOnlyItsSenderTheConnection() {
        withServer((host, server) -> {
            try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
                Channel channel = endpoint.connect(server, PATIENCE);
                channel.receive(PATIENCE).close();
                channel.send(Tags.PUT, new byte[3]);
                assertThatThrownBy(() -> channel.receive(PATIENCE)).isInstanceOf(ChannelException.class);
            }
            putAndGet(host, server, 0);
            putAndGet(host, server, 1);
        });
    }

    /** Each client has keys of its own, and all overwrite one more. Returns the number of torn reads. */
    private static int putAndGet(Host host, InetSocketAddress server, int id) {
        try (KeyValueClient client = new KeyValueClient(host, server)) {
            assertThat(client.get(Long.MAX_VALUE)).isEmpty();
            for (int round = 0; round < ROUNDS; round++) {
                long ownKey = id * 100L + round % 4;
                byte[] value = value(id * ROUNDS + round);
                assertThat(client.put(ownKey, value)).isTrue();
                assertThat(client.put(SHARED_KEY, value)).isTrue();
                assertThat(client.get(ownKey)).contains(value);
                byte[] shared = client.get(SHARED_KEY).orElseThrow();
                assertThat(shared).isEqualTo(value(shared[0]));
            }
            return client.tornReads();
        }
    }

    /** A value's first byte tells its length and all its other bytes, so a mix of two values is no value. */
    private static byte[] value(int number) {
        byte[] value = new byte[1 + number % Entry.MAX_VALUE_BYTES];
        Arrays.fill(value, (byte) (value.length - 1));
        return value;
    }

    /** Returns a host on which every write of an entry stands still halfway. */
    private static Host hesitant(Host host) {
        return (Host) Proxy.newProxyInstance(
                Host.class.getClassLoader(), new Class<?>[] {Host.class}, (_, method, arguments) -> {
                    if (method.getName().equals("yieldPoint")) {
                        host.sleep(Duration.ofNanos(20_000));
                    }
                    try {
                        return method.invoke(host, arguments);
                    } catch (InvocationTargetException thrown) {
                        throw thrown.getCause();
                    }
                });
    }

    /** Returns whether some attempt succeeded. A wrong value is an {@code AssertionError}, and is not caught. */
    private static boolean retry(Host host, Runnable attempt) {
        for (int attempts = 0; attempts < 20; attempts++) {
            try {
                attempt.run();
                return true;
            } catch (VerbsException failure) {
                host.sleep(Duration.ofSeconds(1));
            }
        }
        return false;
    }

    private static void withServer(BiConsumer<Host, InetSocketAddress> client) {
        try (Simulation sim = Simulation.builder().traceEvents(0).build()) {
            Host host = sim.addHost("both");
            try (Listener listener = host.listen(host.resolve("both:7471"))) {
                Task<Void> server = startServer(hesitant(host), listener);
                client.accept(host, listener.address());
                stop(server);
            }
            sim.checkForLeaks();
        }
    }

    private static Task<Void> startServer(Host host, Listener listener) {
        return host.spawn("server", () -> {
            KeyValueServer.serve(host, listener);
            return null;
        });
    }

    private static void stop(Task<Void> server) {
        server.interrupt();
        assertThatThrownBy(() -> server.join(PATIENCE))
                .isInstanceOfSatisfying(
                        VerbsException.class,
                        stopped -> assertThat(stopped.reason()).isEqualTo(VerbsException.Reason.INTERRUPTED));
    }
}
