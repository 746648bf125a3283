package dev.verbatim.examples.log;

import static dev.verbatim.sim.fault.FaultMix.DESTRUCTIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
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

    @SimulationTest(seeds = 20)
    void aWriteOutlivesItsLeader(Simulation sim) {
        Task<List<Long>> log = sim.spawn("a", _ -> Failover.run());
        sim.run();
        assertEquals(List.of(11L, 22L), log.get());
    }
}
