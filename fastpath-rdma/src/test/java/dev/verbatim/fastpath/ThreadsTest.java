package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ThreadsTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    @ParameterizedTest
    @MethodSource("dev.verbatim.fastpath.MessagingTest#profiles")
    void anIdleServiceSleepsAndARingWriteWakesItAtOnce(DeviceProfile profile) {
        EndpointConfig config = Rig.SMALL.with(Setting.RING_THRESHOLD, 0).with(Setting.RAILS, 2);
        try (Simulation sim = Simulation.builder().seed(3).profile(profile).build()) {
            Task<Long> sleeps = sim.spawn("server", host -> {
                try (Endpoint endpoint = Endpoint.open(host, config)) {
                    endpoint.listen(host.resolve("*:7471"));
                    Channel channel = endpoint.accept(LONG);
                    while (channel.isOpen()) {
                        endpoint.poll(message -> channel.send(0, message.segment()), LONG);
                    }
                    return endpoint.counters().get(Counter.SLEEPS);
                }
            });
            sim.spawn("client", host -> {
                host.sleep(Duration.ofMillis(1));
                try (Endpoint endpoint = Endpoint.open(host, config)) {
                    Channel channel = endpoint.connect(host.resolve("server:7471"), LONG);
                    for (int round = 0; round < 20; round++) {
                        endpoint.progressUntil(() -> false, Duration.ofSeconds(1));
                        channel.send(0, new byte[8]);
                        channel.receive(Duration.ofNanos(100_000)).close();
                    }
                    assertThat(channel.counters().get(Counter.RING_MESSAGES)).isEqualTo(20);
                    return null;
                }
            });
            sim.run();

            assertThat(sleeps.get()).isBetween(20L, 80L);
        }
    }

    @Test
    void aWakeupIsKeptForTheNextWaitAndEndsTheCurrentOne() {
        try (Simulation sim = Simulation.create(1)) {
            Task<Long> elapsed = sim.spawn("host", host -> {
                try (Endpoint endpoint = Endpoint.open(host, Rig.SMALL)) {
                    endpoint.wakeup();
                    endpoint.poll(_ -> {});
                    endpoint.poll(_ -> {}, LONG);
                    host.executor().execute(() -> {
                        host.sleep(Duration.ofSeconds(1));
                        endpoint.wakeup();
                    });
                    endpoint.poll(_ -> {}, LONG);
                    return host.nanoTime();
                }
            });
            sim.run();

            assertThat(Duration.ofNanos(elapsed.get())).isBetween(Duration.ofSeconds(1), Duration.ofMillis(1010));
        }
    }

    /** Real threads, on the free-running simulator. The window is so small that each release must wake a worker. */
    @Test
    @Timeout(60)
    void workersShareAListenerAndExposedMemoryAndOtherThreadsReleaseTheirMessages() {
        EndpointConfig config =
                Rig.SMALL.with(Setting.RING_SLOTS, 0).with(Setting.WINDOW, 1).with(Setting.COALESCING, false);
        AtomicBoolean running = new AtomicBoolean(true);
        AtomicInteger released = new AtomicInteger();
        try (Host host = Verbs.open();
                Arena arena = Arena.ofShared();
                EndpointGroup group = EndpointGroup.open(host, config);
                Listener listener = host.listen(new InetSocketAddress(
                        group.devices().getFirst().port().addresses().getFirst(), 0));
                ExposedMemory counter = group.expose(arena.allocate(8, 8), Access.REMOTE_ATOMIC);
                Endpoint first = group.newEndpoint();
                Endpoint second = group.newEndpoint()) {
            EventHandler handOff = message -> {
                RetainedMessage kept = message.retain();
                host.executor().execute(() -> {
                    released.addAndGet(kept.tag());
                    kept.close();
                });
            };
            List<Task<Object>> workers = new ArrayList<>();
            List<Task<Long>> clients = new ArrayList<>();
            for (Endpoint worker : List.of(first, second)) {
                workers.add(host.spawn("worker", () -> {
                    while (running.get()) {
                        worker.poll(handOff, LONG);
                    }
                    return null;
                }));
                clients.add(host.spawn("client", () -> runClient(host, config, listener.address(), counter.handle())));
                worker.adopt(listener.await(host.deadlineAfter(LONG)));
            }

            assertThat(clients).map(client -> client.join(LONG)).containsExactlyInAnyOrder(0L, 1L);
            running.set(false);
            first.wakeup();
            second.wakeup();
            workers.forEach(worker -> worker.join(LONG));

            assertThat(released.get()).isBetween(198, 200);
            assertThat(List.of(first, second))
                    .allMatch(worker -> worker.counters().get(Counter.MESSAGES_RECEIVED) == 100);
            assertThatThrownBy(group::close).hasMessageContaining("2 endpoints first");
        }
    }

    private static long runClient(Host host, EndpointConfig config, InetSocketAddress server, RemoteMemory counter) {
        try (Endpoint endpoint = Endpoint.open(host, config)) {
            Channel channel = endpoint.connect(server, LONG);
            long ticket = channel.fetchAdd(counter, 0, 1, LONG);
            IntStream.range(0, 100).forEach(_ -> channel.send(1, new byte[8]));
            channel.shutdown(LONG);
            return ticket;
        }
    }
}
