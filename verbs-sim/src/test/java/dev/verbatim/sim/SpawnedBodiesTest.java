package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpawnedBodiesTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final byte[] NO_DATA = {};

    private static Connection accept(End end) {
        try (Listener listener = end.host.listen(end.host.resolve("*:7471"));
                ConnectionRequest request = listener.await(Long.MAX_VALUE)) {
            return request.accept(end.qp, end.region.remote().toBytes(), PATIENCE);
        }
    }

    private static Connection connect(End end) {
        return end.qp.connect(end.host.resolve("server:7471"), NO_DATA, PATIENCE);
    }

    private static RemoteRegion regionOf(Connection connection) {
        return RemoteRegion.fromBytes(Arrays.copyOf(connection.privateData(), RemoteRegion.BYTES));
    }

    private static long countRemotely(long seed) {
        try (Simulation sim = Simulation.builder().seed(seed).packetLoss(0.02).build()) {
            sim.spawnDaemon("server", host -> accept(new End(host)).awaitDisconnected(Long.MAX_VALUE));
            Task<Long> last = sim.spawn("client", host -> {
                End end = new End(host);
                RemoteRegion counter = regionOf(connect(end));
                for (int i = 0; i < 100; i++) {
                    end.qp.postFetchAdd(i, end.region, 0, counter, 0, 1, SIGNALED);
                    end.awaitSuccess();
                }
                return end.memory.get(JAVA_LONG, 0);
            });
            sim.run();
            assertThat(last.get()).isEqualTo(99);
            return sim.digest();
        }
    }

    @Test
    void oneSeedGivesOneDigestEvenInParallelAndAnotherSeedAnother() {
        assertThat(LongStream.range(0, 16).parallel().map(_ -> countRemotely(5)).distinct())
                .hasSize(1);
        assertThat(LongStream.range(0, 16).map(SpawnedBodiesTest::countRemotely).distinct())
                .hasSize(16);
    }

    @Test
    void confinedMemoryIsCopiedByItsOwnerWhoeverDrivesTheFabric() {
        try (Simulation sim = Simulation.create(1)) {
            End server = new End(sim.addHost("server"));
            End client = new End(sim.addHost("client"));
            server.connectTo(client);
            List<RemoteRegion> published = new ArrayList<>();
            Task<Long> received = sim.spawn("server", host -> {
                try (Arena arena = Arena.ofConfined();
                        MemoryRegion region =
                                server.pd.register(arena.allocate(8), Access.LOCAL_WRITE, Access.REMOTE_WRITE)) {
                    published.add(region.remote());
                    host.sleep(Duration.ofSeconds(2));
                    return region.segment().get(JAVA_LONG, 0);
                }
            });
            sim.spawn("client", host -> {
                host.sleep(Duration.ofSeconds(1));
                client.memory.set(JAVA_LONG, 0, 42);
                client.qp.postWrite(1, client.region, 0, 8, published.getFirst(), 0, SIGNALED);
                return client.awaitOutcome();
            });
            sim.run();
            assertThat(received.get()).isEqualTo(42);
        }
    }

    @Test
    void aBodyThatPollsWithoutIdlingStillSeesItsCompletion() {
        try (Simulation sim = Simulation.create(1)) {
            sim.spawnDaemon("server", host -> accept(new End(host)));
            Task<Integer> polls = sim.spawn("client", host -> {
                End end = new End(host);
                end.qp.postWrite(1, end.region, 0, 8, regionOf(connect(end)), 0, SIGNALED);
                int count = 1;
                while (end.cq.poll(1, Completion::throwIfFailed) == 0) {
                    count++;
                }
                return count;
            });
            sim.run();
            assertThat(polls.get()).isGreaterThan(1);
        }
    }

    @Test
    void aFailureNamesItsHostAndSeed() {
        try (Simulation sim = Simulation.create(77)) {
            RuntimeException boom = new RuntimeException("boom");
            sim.spawn("patient", host -> host.listen(host.resolve(":1")).await(Long.MAX_VALUE));
            sim.spawnDaemon("culprit", _ -> {
                throw boom;
            });
            assertThatThrownBy(sim::run).hasCause(boom).hasMessageContainingAll("culprit threw", "Seed 77");
        }
    }

    @Test
    void aDeadlockSaysWhatEachThreadWaitsForAndWhere() {
        try (Simulation sim = Simulation.create(1)) {
            sim.spawn("server", host -> accept(new End(host)));
            assertThatThrownBy(sim::run)
                    .isInstanceOf(SimulationException.class)
                    .hasMessageContainingAll("deadlock", "server waits for an event", "SpawnedBodiesTest.accept");
        }
    }

    @Test
    void anEndlessWaitOnTheCallingThreadEndsAtTheTimeLimit() {
        try (Simulation sim =
                Simulation.builder().timeLimit(Duration.ofSeconds(3)).build()) {
            Device device = sim.addHost("a").openDevice();
            assertThatThrownBy(() -> device.awaitEvent(Long.MAX_VALUE))
                    .hasMessageContaining("deadlock: the test's thread waited");
            assertThat(sim.nanoTime()).isEqualTo(3_000_000_000L);
        }
    }

    @Test
    void daemonsAreInterruptedAndThoseThatIgnoreItAreStopped() {
        List<String> ended = new ArrayList<>();
        try (Simulation sim = Simulation.create(1)) {
            sim.spawnDaemon("polite", host -> {
                assertThatThrownBy(() -> host.sleep(Duration.ofDays(1))).hasMessageContaining("interrupted");
                ended.add("polite");
            });
            sim.spawnDaemon("stubborn", host -> {
                Lock lock = host.newLock();
                lock.lock();
                try {
                    while (ended.size() < 5) {
                        lock.newCondition().awaitUninterruptibly();
                    }
                } finally {
                    lock.unlock();
                    ended.add("stubborn");
                }
            });
            sim.spawn("brief", host -> {
                host.sleep(Duration.ofMillis(1));
                return null;
            });
            sim.run();
            assertThat(ended).containsExactly("polite", "stubborn");
        }
    }

    @Test
    void aHostsLockExcludesAcrossWaits() {
        try (Simulation sim = Simulation.create(1)) {
            Host host = sim.addHost("a");
            Lock lock = host.newLock();
            int[] counter = {0};
            Callable<Integer> increment = () -> {
                lock.lock();
                try {
                    int read = counter[0];
                    host.sleep(Duration.ofMillis(1));
                    counter[0] = read + 1;
                    return read;
                } finally {
                    lock.unlock();
                }
            };
            List<Task<Integer>> tasks = IntStream.range(0, 5)
                    .mapToObj(i -> host.spawn("t" + i, increment))
                    .toList();
            assertThat(tasks.stream().map(task -> task.join(PATIENCE))).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
        }
    }

    @Test
    void anIdlingLoopSeesAChangeInPlainMemory() {
        try (Simulation sim = Simulation.create(1)) {
            AtomicBoolean flag = new AtomicBoolean();
            Task<Long> seenAt = sim.spawn("a", host -> {
                host.executor().execute(() -> {
                    host.sleep(Duration.ofMillis(5));
                    flag.set(true);
                });
                while (!flag.get()) {
                    host.idle(Long.MAX_VALUE);
                }
                return host.nanoTime();
            });
            sim.run();
            assertThat(seenAt.get()).isBetween(5_000_000L, 11_000_000L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledPeerDisconnectsButACrashedOneIsSilent(boolean crash) {
        try (Simulation sim = Simulation.create(1)) {
            sim.spawn("server", host -> {
                try (End end = new End(host);
                        Connection connection = accept(end)) {
                    return connection.awaitDisconnected(Long.MAX_VALUE);
                }
            });
            Task<Boolean> told = sim.spawn("client", host -> {
                Connection connection = connect(new End(host));
                host.sleep(Duration.ofMillis(1));
                if (crash) {
                    sim.crash("server");
                } else {
                    sim.kill("server");
                }
                return connection.awaitDisconnected(host.deadlineAfter(PATIENCE));
            });
            sim.run();
            assertThat(told.get()).isEqualTo(!crash);
        }
    }

    @Test
    void connectingAcrossAPartitionFailsBeforeTheDeadline() {
        try (Simulation sim = Simulation.create(1)) {
            sim.addHost("server");
            End client = new End(sim.addHost("client"));
            sim.partition("client", "server");
            assertThatThrownBy(() -> connect(client))
                    .hasFieldOrPropertyWithValue("reason", VerbsException.Reason.UNREACHABLE);
            assertThat(client.qp.state()).isEqualTo(QueuePairState.RESET);
        }
    }

    @Test
    void aBodyThatBlocksOutsideTheSimulatorIsReported() {
        Semaphore foreign = new Semaphore(0);
        try (Simulation sim = Simulation.create(1)) {
            sim.spawn("stuck", _ -> {
                foreign.acquire();
                return null;
            });
            assertThatThrownBy(sim::run)
                    .hasMessageContainingAll("stuck has blocked outside the simulator", "SpawnedBodiesTest");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "a:b", "10.0.0.1", "*", "A", " b"})
    void aHostNameMustBeUsableAndUnique(String name) {
        try (Simulation sim = Simulation.create(1)) {
            sim.addHost("a");
            assertThatThrownBy(() -> sim.addHost(name)).isInstanceOf(IllegalArgumentException.class);
        }
    }
}
