package dev.verbatim.examples.log;

import static dev.verbatim.sim.fault.FaultMix.DESTRUCTIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.net.Inet4Address;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class ReplicaTest {
    private static final List<String> HOSTS = List.of("a", "b", "c");
    private static final List<String> ADDRESSES = List.of("a:7471", "b:7471", "c:7471");

    interface Build {
        Replica create(int id, List<String> addresses, Storage storage);
    }

    /** Has every replica offer writes for some seconds, and returns how many were acknowledged. */
    private static int write(Simulation sim, Build build) {
        Map<Integer, Long> acknowledged = new ConcurrentHashMap<>();
        AtomicLong values = new AtomicLong();
        for (int index = 0; index < HOSTS.size(); index++) {
            int id = index;
            Storage storage = new Storage();
            sim.spawnDaemon(HOSTS.get(id), _ -> {
                try (Replica replica = build.create(id, ADDRESSES, storage)) {
                    replica.start();
                    while (true) {
                        Thread.sleep(200);
                        long value = values.incrementAndGet();
                        var _ = replica.append(value)
                                .thenAccept(
                                        place -> assertNull(acknowledged.putIfAbsent(place, value), "a lost write"));
                        List<Long> log = replica.committed();
                        for (int place = 1; place < log.size(); place++) {
                            assertEquals(
                                    acknowledged.getOrDefault(place, log.get(place)), log.get(place), "a lost write");
                        }
                    }
                }
            });
        }
        sim.advance(Duration.ofSeconds(3));
        sim.run();
        return acknowledged.size();
    }

    @SimulationTest(seeds = 50, faults = DESTRUCTIVE)
    void noAcknowledgedWriteIsLost(Simulation sim) {
        int acknowledged = write(sim, Replica::new);
        assertTrue(acknowledged > 0 || !sim.injections().isEmpty());
    }

    @Test
    void aVoteForAReplicaThatLagsLosesAWrite() {
        Build careless = (id, addresses, storage) -> new Replica(id, addresses, storage) {
            @Override
            boolean hasAllOfMine(long lastTerm, int lastIndex) {
                return true;
            }
        };
        Outcome found = Fuzzer.of("careless", sim -> write(sim, careless))
                .faults(Faults.destructive())
                .search(1, 200)
                .orElseThrow();
        assertTrue(found.summary().contains("a lost write"), found::report);
        assertTrue(found.injections().size() <= 3, found::report);
    }

    /** Asks each replica in turn, until one has taken the value. */
    private static Replica append(List<Replica> replicas, long value) throws Exception {
        for (int attempt = 0; attempt < 1000; attempt++) {
            Replica replica = replicas.get(attempt % replicas.size());
            try {
                replica.append(value).get(10, TimeUnit.SECONDS);
                return replica;
            } catch (ExecutionException notTheLeader) {
                Thread.sleep(50);
            }
        }
        return fail("no replica has come to lead");
    }

    private static Object failOver() throws Exception {
        String address;
        try (Host host = Verbs.open();
                Device device = host.openDevice()) {
            address = device.port().addresses().stream()
                    .filter(Inet4Address.class::isInstance)
                    .findFirst()
                    .orElseThrow()
                    .getHostAddress();
        }
        List<String> addresses = IntStream.range(0, 3)
                .mapToObj(id -> address + ":" + (7480 + id))
                .toList();
        List<Replica> replicas = IntStream.range(0, 3)
                .mapToObj(id -> new Replica(id, addresses, new Storage()))
                .toList();
        try {
            replicas.forEach(Replica::start);
            Replica first = append(replicas, 11);
            first.close();
            Replica second = append(replicas, 22);
            assertNotSame(first, second);
            assertEquals(
                    List.of(0L, 11L, 22L),
                    second.committed().stream().distinct().toList());
            return second;
        } finally {
            replicas.forEach(Replica::close);
        }
    }

    @SimulationTest(seeds = 20)
    void aWriteOutlivesItsLeader(Simulation sim) {
        sim.spawn("a", _ -> failOver());
        sim.run();
    }

    @Test
    @Tag("rxe")
    void aWriteOutlivesItsLeaderOnARealDevice() throws Exception {
        failOver();
    }
}
