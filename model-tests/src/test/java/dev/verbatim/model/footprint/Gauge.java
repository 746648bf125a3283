package dev.verbatim.model.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** Compares what a simulation of two hosts holds after some rounds of work, and after ten times as many. */
final class Gauge {
    static final String CLIENT = "client";
    static final String SERVER = "server";
    static final int SHORT_ROUNDS = 25;
    static final int LONG_ROUNDS = 10 * SHORT_ROUNDS;

    /** Each is over twice the one before, so that an array that doubles grows in all of them. */
    private static final List<Integer> STAGES = List.of(SHORT_ROUNDS, 55, 115, LONG_ROUNDS);

    /** Half of the least that a round can leak: one reference. */
    private static final long LEAK_BYTES_PER_ROUND = 4;

    private static final long HIGH_WATER_BYTES = 16 << 10;

    /** The record of faults fills slowly, but only until each kind has used up its ration. */
    private static final String FAULT_RECORD = "dev.verbatim.sim.schedule.Injector.struck";

    private static final int MOST_FAULTS = 530;

    private final Simulation sim;
    private final List<Object> roots = new ArrayList<>();

    Gauge(Simulation sim) {
        this.sim = sim;
        roots.add(sim);
        sim.addHost(CLIENT);
        sim.addHost(SERVER);
    }

    /** Counts an object that only a thread's stack holds. */
    <T> T watch(T root) {
        roots.add(root);
        return root;
    }

    /**
     * Runs the rounds on a thread of the host. A queue may reach a new high-water mark now and then; a leak shows as a
     * field that gains at every stage, or as a large gain in all.
     */
    void assertNoGrowth(Host host, IntConsumer round) {
        Map<String, Long> first = weighAfter(host, 0, SHORT_ROUNDS, round);
        Map<String, Long> latest = first;
        List<Map<String, Long>> gains = new ArrayList<>();
        for (int stage = 1; stage < STAGES.size(); stage++) {
            int from = STAGES.get(stage - 1);
            int to = STAGES.get(stage);
            Map<String, Long> before = latest;
            latest = weighAfter(host, from, to, round);
            gains.add(gains(before, latest, LEAK_BYTES_PER_ROUND * (to - from)));
        }
        assertThat(gains.getLast().keySet())
                .filteredOn(holder -> gains.stream().allMatch(stage -> stage.containsKey(holder)))
                .as("fields that gain at every stage, of %s", gains)
                .isEmpty();
        assertThat(total(latest) - total(first))
                .as("bytes gained in all, by %s", gains(first, latest, 1))
                .isLessThan(HIGH_WATER_BYTES);
    }

    private static Map<String, Long> gains(Map<String, Long> before, Map<String, Long> after, long leastBytes) {
        Map<String, Long> gains = new TreeMap<>(after);
        before.forEach((holder, bytes) -> gains.merge(holder, -bytes, Long::sum));
        gains.values().removeIf(bytes -> bytes < leastBytes);
        return gains;
    }

    private Map<String, Long> weighAfter(Host host, int first, int end, IntConsumer round) {
        for (int number = first; number < end; number++) {
            round.accept(number);
        }
        host.sleep(Duration.ofSeconds(1)); // For what is in flight, or must be sent again, to land.
        Map<String, Long> bytes = ObjectGraph.weigh(roots);
        assertThat(sim.injections()).hasSizeLessThanOrEqualTo(MOST_FAULTS);
        bytes.remove(FAULT_RECORD);
        for (String name : List.of(CLIENT, SERVER)) {
            HostUsage usage = sim.usage(name);
            bytes.put("the arenas of " + name, usage.allocatedBytes());
            bytes.put("the pinned pages of " + name, usage.pinnedBytes());
        }
        return bytes;
    }

    private static long total(Map<String, Long> bytes) {
        return bytes.values().stream().mapToLong(Long::longValue).sum();
    }
}
