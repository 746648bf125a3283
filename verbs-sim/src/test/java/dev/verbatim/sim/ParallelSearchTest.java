package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ParallelSearchTest {
    private static void failFromSeedTwo(Simulation sim) {
        List<Integer> digits = sim.workload(100, random -> random.nextInt(10));
        assertThat(sim.seed() >= 2 && digits.contains(7)).isFalse();
    }

    @Test
    void theFirstSeedThatFailsIsReportedThoughALaterOneFailedSooner() {
        CountDownLatch laterHasFailed = new CountDownLatch(1);
        Fuzzer overtaken = Fuzzer.of("digits", sim -> {
            if (sim.seed() == 2) {
                laterHasFailed.await();
            } else if (sim.seed() == 4) {
                laterHasFailed.countDown();
            }
            failFromSeedTwo(sim);
        });
        Outcome found = overtaken.threads(2).search(1, 500).orElseThrow();
        Outcome alone = overtaken.search(1, 500).orElseThrow();
        assertThat(found.scenario().seed()).isEqualTo(2);
        assertThat(found.scenario()).isEqualTo(alone.scenario());
        assertThat(found.report()).isEqualTo(alone.report());
    }

    @Test
    void everySeedRunsAndTheWarningsAreThoseOfOneThread() {
        Set<Long> seeds = ConcurrentHashMap.newKeySet();
        List<String> warnings = new ArrayList<>();
        Fuzzer fuzzer = Fuzzer.of("stubborn", sim -> {
                    seeds.add(sim.seed());
                    sim.spawn("client", host -> {
                        host.sleep(Duration.ofMillis(1));
                        return host.name();
                    });
                    sim.spawnDaemon("server" + sim.seed(), host -> {
                        try {
                            host.sleep(Duration.ofDays(1));
                        } catch (VerbsException interrupted) {
                            throw new UnsupportedOperationException("seed " + sim.seed());
                        }
                    });
                })
                .onWarning(warnings::add);
        assertThat(fuzzer.threads(3).search(1, 150)).isEmpty();
        assertThat(seeds).hasSize(150);
        assertThat(fuzzer.search(1, 150)).isEmpty();
        assertThat(warnings).hasSize(2).containsOnly(warnings.getFirst());
        assertThat(warnings.getFirst()).contains("passed 150 seeds", "server1 ", "server4 ", "never struck");
    }

    @Test
    void aLaterSeedThatNeverEndsIsStoppedBeforeTheSearchReturns() {
        CountDownLatch laterHasBegun = new CountDownLatch(1);
        AtomicInteger running = new AtomicInteger();
        Fuzzer fuzzer = endless(sim -> {
            if (sim.seed() == 1) {
                laterHasBegun.await();
                throw new AssertionError("the first");
            }
            laterHasBegun.countDown();
            runForEver(sim, running);
        });
        assertThat(fuzzer.search(1, 100).orElseThrow().report()).contains("the first");
        assertThat(running).hasValue(0);
    }

    @Test
    void anInterruptEndsEveryRunAndNamesTheOldest() {
        Thread caller = Thread.currentThread();
        CountDownLatch bothHaveBegun = new CountDownLatch(2);
        AtomicInteger running = new AtomicInteger();
        Fuzzer fuzzer = endless(sim -> {
            bothHaveBegun.countDown();
            if (sim.seed() == 2) {
                bothHaveBegun.await();
                caller.interrupt();
            }
            runForEver(sim, running);
        });
        try {
            assertThatThrownBy(() -> fuzzer.search(1, 100))
                    .isInstanceOf(VerbsException.class)
                    .hasMessageContaining("interrupted at seed 1,");
            assertThat(caller.isInterrupted()).isTrue();
        } finally {
            Thread.interrupted();
        }
        assertThat(running).hasValue(0);
    }

    @Test
    void aFailureThatNeedsAnotherThreadIsToldSo() {
        ThreadLocal<String> setUp = new ThreadLocal<>();
        setUp.set("by the caller");
        Fuzzer fuzzer = Fuzzer.of("local", _ -> assertThat(setUp.get()).isNotNull());
        assertThatThrownBy(() -> fuzzer.threads(2).search(1, 5)).hasMessageContaining("local to one");
        assertThatThrownBy(() -> fuzzer.threads(0)).hasMessageContaining("at least 1 thread");
    }

    private static Fuzzer endless(Fuzzer.Experiment experiment) {
        return Fuzzer.of("endless", experiment)
                .faults(Faults.none())
                .eventLimit(Long.MAX_VALUE)
                .timeLimit(Duration.ofDays(1000))
                .threads(2);
    }

    private static void runForEver(Simulation sim, AtomicInteger running) {
        running.incrementAndGet();
        try {
            sim.spawn("a", host -> {
                while (true) {
                    host.sleep(Duration.ofNanos(1));
                }
            });
            sim.run();
        } finally {
            running.decrementAndGet();
        }
    }
}
