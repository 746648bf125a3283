package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Task;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LandingLimitTest {
    private static final int LIMIT = 1 << 18;
    private static final int LONG = 2 * LIMIT;
    private static final EndpointConfig SERVER = Rig.SMALL.with(Setting.LANDING_LIMIT, (long) LIMIT);

    @Test
    void byDefaultPeersThatSendNothingHoldAtMost64MiB() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", Rig.SMALL);
            long before = rig.sim.usage("server").allocatedBytes();
            announce(rig, server, RendezvousMode.COPY, 6, 1, 24 << 20);
            assertThat(rig.sim.usage("server").allocatedBytes() - before).isBetween(48L << 20, 64L << 20);
            assertThat(server.count(Counter.LANDING_BYTES)).isEqualTo(48 << 20);
        }
    }

    @ParameterizedTest
    @CsvSource({"COPY, 65536", "PUT, 65536", "COPY, 524288", "PUT, 524288"})
    void silentPeersHoldUpNobodyAndLoseNothing(RendezvousMode mode, int size) {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", SERVER);
            Node silent = announce(rig, server, mode, 6, 3, size);
            assertThat(server.count(Counter.LANDING_BYTES)).isLessThanOrEqualTo(LIMIT);
            assertThat(timeToGetThrough(rig, server)).isLessThan(Duration.ofMillis(100));

            server.reaction =
                    _ -> assertThat(server.count(Counter.LANDING_BYTES)).isLessThanOrEqualTo(LIMIT + LONG);
            silent.polled = true;
            rig.runUntil(() -> server.received.size() == 1 + 6 * 3);
            assertThat(server.closed).isEmpty();
        }
    }

    @Test
    void aMessageThatCannotBeReadAfterAllWaitsForItsSenderWithoutMemory() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", SERVER.with(Setting.POOL_MAX, 48).with(Setting.PIN_LIMIT, 900L << 10));
            announce(rig, server, RendezvousMode.GET, 3, 1, LONG);
            assertThat(server.received).isEmpty();
            assertThat(timeToGetThrough(rig, server)).isLessThan(Duration.ofMillis(100));
        }
    }

    @Test
    void peersThatStopHalfwayCostLessThanASendsTimeout() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", SERVER);
            Node halfway = announce(rig, server, RendezvousMode.PUT, 4, 1, LONG);
            halfway.endpoint.progress();
            rig.settle();
            assertThat(server.count(Counter.LANDING_BYTES)).isEqualTo(LONG);

            assertThat(timeToGetThrough(rig, server)).isBetween(Duration.ofSeconds(15), Duration.ofSeconds(23));
            assertThat(server.closed).hasSize(1);
            ChannelException failure = server.closed.getFirst().failure().orElseThrow();
            assertThat(failure.kind()).isEqualTo(ChannelException.Kind.TIMED_OUT);
            assertThat(failure).hasMessageContaining("others wait").hasMessageContaining(Setting.LANDING_LIMIT.name());
        }
    }

    @Test
    void aUserMayReceiveInAnyOrderAndRetainEverything() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", SERVER);
            Node client = rig.add("client", Rig.SMALL);
            List<Rig.Pair> pairs =
                    Stream.generate(() -> rig.connect(client, server)).limit(4).toList();
            server.polled = false;
            pairs.forEach(pair -> rig.send(pair.out(), 0, LONG));
            rig.settle();
            server.endpoint.progressUntil(() -> false, Duration.ofMillis(10));
            assertThat(server.count(Counter.LANDING_BYTES)).isEqualTo(LONG);
            for (Rig.Pair pair : pairs.reversed()) {
                assertThat(pair.in().receive(Rig.TIMEOUT).toByteArray()).isEqualTo(Rig.pattern(0, LONG));
            }
        }
    }

    @Test
    void pausedChannelsHoldUpNoOther() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", SERVER);
            Node client = rig.add("client", Rig.SMALL);
            for (int size : new int[] {LIMIT, LONG, LONG, LONG}) {
                Rig.Pair pair = rig.connect(client, server);
                pair.in().pause();
                rig.send(pair.out(), 0, size);
            }
            rig.settle();
            assertThat(server.count(Counter.LANDING_BYTES)).isEqualTo(LIMIT + LONG);
            assertThat(timeToGetThrough(rig, server)).isLessThan(Duration.ofMillis(100));
        }
    }

    @Test
    void aMeshTakesWhatAllRanksSendBeforeItReceives() {
        try (Rig rig =
                new Rig(Simulation.builder().hazardChecks(false).traceEvents(0).build(), DeviceProfile.infiniBand())) {
            MemorySegment source = rig.arena.allocate(33 << 20);
            LocalJob ranks = LocalJob.ofSize(4);
            List<Task<Long>> landed = IntStream.range(0, 4)
                    .mapToObj(rank -> rig.sim.addHost("rank" + rank).spawn("rank", () -> {
                        try (Job job = ranks.join(rig.sim.host("rank" + rank), rank);
                                Mesh mesh = Mesh.connect(job, Rig.SMALL, Rig.TIMEOUT)) {
                            if (rank > 0) {
                                mesh.channel(0).send(0, source);
                            }
                            mesh.barrier(Rig.TIMEOUT);
                            for (int peer = 1; rank == 0 && peer < 4; peer++) {
                                mesh.channel(peer).receive(Rig.TIMEOUT).close();
                            }
                            return mesh.endpoint().counters().get(Counter.BYTES_RECEIVED);
                        }
                    }))
                    .toList();
            assertThat(landed.getFirst().join(Rig.TIMEOUT)).isEqualTo(3 * source.byteSize());
            landed.forEach(task -> task.join(Rig.TIMEOUT));
        }
    }

    /** Returns a peer that has announced messages, and polls no more. */
    private static Node announce(Rig rig, Node server, RendezvousMode mode, int channels, int messages, int size) {
        Node peer = rig.add("silent", Rig.SMALL.with(Setting.RENDEZVOUS, mode));
        List<Rig.Pair> pairs =
                Stream.generate(() -> rig.connect(peer, server)).limit(channels).toList();
        rig.settle();
        peer.polled = false;
        MemorySegment source = rig.arena.allocate(size);
        for (Rig.Pair pair : pairs) {
            for (int tag = 0; tag < messages; tag++) {
                assertThat(pair.out().trySend(tag, source, tag)).isEqualTo(SendResult.PENDING);
            }
        }
        rig.settle();
        return peer;
    }

    private static Duration timeToGetThrough(Rig rig, Node server) {
        Rig.Pair honest =
                rig.connect(rig.add("honest", Rig.SMALL.with(Setting.RENDEZVOUS, RendezvousMode.PUT)), server);
        long start = rig.sim.nanoTime();
        rig.send(honest.out(), 0, LONG);
        rig.runUntil(() -> !server.received.isEmpty());
        server.assertReceived(LONG);
        return Duration.ofNanos(rig.sim.nanoTime() - start);
    }
}
