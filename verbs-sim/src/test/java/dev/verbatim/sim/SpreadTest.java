package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where in a run the faults fall. */
class SpreadTest {
    private static final int TRIPS = 2000;
    private static final int TENTHS = 10;

    /** Reaches a daemon's host again and again, whatever comes of it, and notes the tenths in which a fault struck. */
    private static void trips(Simulation sim, Set<Integer> tenths) {
        sim.spawnDaemon("server", host -> host.sleep(Duration.ofDays(1)));
        sim.addHost("client");
        sim.waive(Hazard.values());
        End[] ends = new End[2];
        for (int trip = 0, struck = 0; trip < TRIPS; trip++) {
            try {
                if (trip % 100 == 0) {
                    ends[0] = new End(sim.host("client"));
                    ends[1] = new End(sim.host("server"));
                    ends[0].connectTo(ends[1]);
                }
                RemoteRegion remote = ends[1].region.remote();
                switch (trip % 4) {
                    case 0 -> ends[0].qp.postRead(trip, ends[0].region, 0, 128, remote, 0, SIGNALED);
                    case 1 -> ends[0].qp.postFetchAdd(trip, ends[0].region, 0, remote, 0, 1, SIGNALED);
                    default -> ends[0].qp.postWrite(trip, ends[0].region, 0, 64, remote, 0, SIGNALED);
                }
                var _ = ends[0].awaitOutcome();
            } catch (VerbsException _) {
                trip += 99 - trip % 100;
                ends[0] = null;
            }
            if (sim.injections().size() > struck) {
                struck = sim.injections().size();
                tenths.add(trip * TENTHS / TRIPS);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(value = Fault.class, names = "CLOCK_SKEW", mode = EnumSource.Mode.EXCLUDE)
    void underTheFuzzerEveryKindReachesTheLastFifthOfARun(Fault fault) {
        Set<Integer> tenths = new TreeSet<>();
        Fuzzer fuzzer = Fuzzer.of("trips", sim -> trips(sim, tenths))
                .faults(Faults.randomly(fault))
                .profiles("strict");

        for (long seed = 1;
                seed <= 100 && !(tenths.contains(0) && tenths.stream().anyMatch(tenth -> tenth >= 8));
                seed++) {
            assertThat(fuzzer.run(fuzzer.scenario(seed)).summary()).isEqualTo("passed");
        }

        assertThat(tenths).contains(0).containsAnyOf(8, 9);
    }

    @ParameterizedTest
    @CsvSource({"2, false, 80, 120", "50, false, 12, 38", "200, false, 80, 120", "50, true, 80, 120"})
    void aRunThatEarlyFaultsCoverIsRepeatedForFewerSeeds(int writes, boolean damaged, int least, int most) {
        int[] runs = {0};
        Fuzzer fuzzer = Fuzzer.of("writes", sim -> {
                    runs[0]++;
                    try (End a = new End(sim.addHost("a"));
                            End b = new End(sim.addHost("b"))) {
                        a.connectTo(b);
                        for (int write = 0; write < writes; write++) {
                            a.qp.postWrite(write, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
                            var _ = a.awaitOutcome();
                        }
                    }
                })
                .faults(damaged ? Faults.hostile().with(Fault.QUEUE_PAIR_ERROR) : Faults.hostile());
        int seeds = 200;

        for (long seed = 1; seed <= seeds; seed++) {
            assertThat(fuzzer.run(fuzzer.scenario(seed)).summary()).isEqualTo("passed");
        }

        assertThat(runs[0] - seeds).isBetween(least, most);
    }

    @Test
    void aPlainSimulationSpreadsThemToo() {
        Set<Integer> tenths = new TreeSet<>();

        for (long seed = 1; seed <= 200 && tenths.size() < TENTHS; seed++) {
            try (Simulation sim = Simulation.builder()
                    .seed(seed)
                    .traceEvents(0)
                    .faults(Faults.randomly(Fault.PACKET_LOSS))
                    .build()) {
                trips(sim, tenths);
            }
        }

        assertThat(tenths).hasSize(TENTHS);
    }

    @ParameterizedTest
    @CsvSource({
        "PACKET_LOSS, 10",
        "DELAY, 100",
        "PARTITION, 1",
        "HOST_CRASH, 1",
        "REPEATED_CRASH, 5",
        "REPEATED_PARTITION, 5",
        "ONE_WAY_PARTITION, 5"
    })
    void aKindStrikesUpToItsBoundAndNoMore(Fault fault, int bound) {
        Fuzzer fuzzer = Fuzzer.of("trips", sim -> trips(sim, new TreeSet<>())).faults(Faults.randomly(fault));

        assertThat(LongStream.rangeClosed(1, 16)
                        .map(seed ->
                                fuzzer.run(fuzzer.scenario(seed)).injections().size())
                        .max())
                .hasValue(bound);
    }

    @Test
    void aBugInALatePhaseIsFoundAndShrunkToItsOneLoss() {
        Outcome found = Fuzzer.of("late", sim -> {
                    try (End a = new End(sim.addHost("a"));
                            End b = new End(sim.addHost("b"))) {
                        a.connectTo(b);
                        for (int trip = 0; trip < TRIPS; trip++) {
                            long start = sim.nanoTime();
                            a.qp.postWrite(trip, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
                            a.awaitSuccess();
                            assertThat(trip < TRIPS - 100 || sim.nanoTime() - start < 10_000_000)
                                    .isTrue();
                        }
                    }
                })
                .search(1, 200)
                .orElseThrow();

        assertThat(found.injections()).singleElement().matches(strike -> strike.opportunity() > 2 * (TRIPS - 100));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadCanBeOvertakenBetweenAnUnlockAndTheNextLock(boolean gap) {
        Fuzzer fuzzer = Fuzzer.of("credit", sim -> {
                    Lock lock = sim.addHost("a").newLock();
                    int[] credits = {1};
                    for (int thread = 0; thread < 2; thread++) {
                        sim.spawn("a", _ -> {
                            boolean may = under(lock, () -> credits[0] > 0 && (gap || --credits[0] == 0));
                            return assertThat(under(lock, () -> may && gap ? --credits[0] : credits[0]))
                                    .isNotNegative();
                        });
                    }
                })
                .onWarning(_ -> {});

        assertThat(fuzzer.search(1, 100).isPresent()).isEqualTo(gap);
    }

    private static <T> T under(Lock lock, Supplier<T> section) {
        lock.lock();
        try {
            return section.get();
        } finally {
            lock.unlock();
        }
    }

    @Test
    void aLoopOnALockLetsOthersRunAndAMillionLocksTakeLittleTime() {
        try (Simulation sim = Simulation.create(1)) {
            Lock lock = sim.addHost("a").newLock();
            int[] rounds = {0};
            boolean[] stop = {false};
            sim.spawn("a", _ -> {
                while (!under(lock, () -> stop[0])) {
                    rounds[0]++;
                }
                return null;
            });
            sim.spawn("a", host -> {
                host.sleep(Duration.ofMillis(250));
                return under(lock, () -> stop[0] = true);
            });
            sim.run();

            assertThat(rounds[0]).isGreaterThan(1_000_000);
        }
    }
}
