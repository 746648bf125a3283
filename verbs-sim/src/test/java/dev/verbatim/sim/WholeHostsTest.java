package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes, pauses, skewed clocks and partitions. */
class WholeHostsTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration DAY = Duration.ofDays(1);

    private final Simulation sim = Simulation.create(1);
    private final List<String> ran = new ArrayList<>();

    @AfterEach
    void close() {
        sim.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"crash", "kill", "restart", "itself"})
    void aCrashedHostRunsNoMoreCodeUntilTheSimulationCloses(String how) {
        List<Thread> threads = new ArrayList<>();
        Task<Object> victim = sim.spawn("db", host -> {
            threads.add(Thread.currentThread());
            try {
                host.sleep(SECOND);
                sim.crash("db");
                return ran.add("after the crash");
            } catch (Throwable _) {
                return ran.add("catch");
            } finally {
                ran.add("finally");
            }
        });
        sim.after(Duration.ofMillis(1), () -> {
            switch (how) {
                case "crash" -> sim.crash("db");
                case "kill" -> sim.kill("db");
                case "restart" -> sim.restart("db");
                default -> {}
            }
        });
        sim.spawn("other", _ -> assertThatThrownBy(() -> victim.join(DAY)).hasMessageContaining("stopped"));

        sim.run();
        victim.interrupt();
        sim.advance(DAY);
        assertThat(ran).isEmpty();
        assertThat(victim.isDone()).isTrue();

        sim.close();
        assertThat(ran).containsExactly("catch", "finally");
        assertThat(threads).noneMatch(Thread::isAlive);
    }

    @Test
    void aLockThatATestSharesBetweenHostsOutlivesItsHolder() {
        Lock lock = sim.addHost("b").newLock();
        sim.spawn("a", host -> {
            lock.lock();
            try {
                host.sleep(DAY);
                return null;
            } finally {
                lock.unlock();
            }
        });
        Task<Boolean> heir = sim.spawn("b", host -> {
            host.sleep(SECOND);
            return lock.tryLock(1, TimeUnit.HOURS);
        });
        sim.after(SECOND.multipliedBy(2), () -> sim.crash("a"));

        sim.run();

        assertThat(heir.get()).isTrue();
        assertThat(sim.nanoTime()).isLessThan(3_000_000_000L);
    }

    @Test
    void aPausedHostsThreadsStandStillWhileItsDeviceServes() {
        End near = new End(sim.addHost("near"));
        End far = new End(sim.addHost("far"));
        near.connectTo(far);
        Task<Long> woke = sim.spawn("far", host -> {
            host.sleep(SECOND);
            return host.nanoTime();
        });
        sim.advance(Duration.ofMillis(1));
        sim.pause("far", SECOND.multipliedBy(5));

        near.qp.postRead(1, near.region, 0, 8, far.region.remote(), 0, SIGNALED);
        near.awaitSuccess();
        assertThat(sim.nanoTime()).isLessThan(2_000_000);
        sim.run();
        assertThat(woke.get()).isEqualTo(5_001_000_000L);
    }

    @Test
    @SuppressWarnings("WaitNotInLoop") // One wait is what is timed.
    void everyWaitOfASkewedHostGoesByItsOwnClock() {
        Host host = sim.addHost("a");
        sim.skewClock("a", Duration.ofHours(1), 2);
        Lock lock = host.newLock();
        Selector selector = host.openSelector();
        List<Callable<?>> waits = List.of(
                () -> {
                    host.sleep(SECOND);
                    return null;
                },
                () -> {
                    for (long deadline = host.deadlineAfter(SECOND); host.tryIdle(deadline); ) {}
                    return null;
                },
                () -> selector.select(host.deadlineAfter(SECOND)),
                () -> lock.tryLock() && lock.newCondition().await(1, TimeUnit.SECONDS));

        for (int done = 1; done <= waits.size(); done++) {
            long[] took = {0, 0};
            Callable<?> wait = waits.get(done - 1);
            sim.spawn("a", _ -> {
                long own = host.nanoTime();
                long common = sim.nanoTime();
                wait.call();
                took[0] = host.nanoTime() - own;
                took[1] = sim.nanoTime() - common;
                return null;
            });
            sim.run();
            assertThat(took).containsExactly(1_000_000_000, 500_000_000);
        }
        assertThat(host.nanoTime()).isEqualTo(Duration.ofHours(1).toNanos() + 2 * sim.nanoTime());
    }

    @Test
    void aOneWayPartitionDeliversAWriteButNotItsAcknowledgement() {
        End near = new End(sim.addHost("near"));
        End far = new End(sim.addHost("far"));
        near.connectTo(far);
        sim.partitionOneWay("far", "near");
        near.memory.fill((byte) 1);

        near.qp.postWrite(1, near.region, 0, 8, far.region.remote(), 0, SIGNALED);
        sim.advance(Duration.ofMillis(100));
        assertThat(far.memory.get(JAVA_BYTE, 0)).isOne();
        assertThat(near.cq.poll(1, _ -> {})).isZero();

        sim.heal("near", "far");
        near.awaitSuccess();
    }

    @Test
    void theEndOfARandomPartitionDoesNotHealOneThatTheTestMade() {
        try (Simulation faulty = Simulation.builder()
                .faults(Faults.none().and(Fault.PARTITION, 1))
                .build()) {
            End near = new End(faulty.addHost("near"), PathSettings.defaults().ackTimeout(SECOND));
            End far = new End(faulty.addHost("far"));
            near.connectTo(far);
            faulty.partition("near", "far");

            near.qp.postWrite(1, near.region, 0, 8, far.region.remote(), 0, SIGNALED);

            assertThat(near.awaitOutcome()).hasMessageContaining("RETRY_EXC_ERR");
            assertThat(faulty.injections()).hasSize(1);
        }
    }

    @Test
    void theMixesHaveNoneOfTheFaultsThatAreAskedForByName() {
        assertThat(Faults.hostile().random()).hasSize(11).allMatch(Fault::isSurvivable);
        assertThat(Faults.destructive().random())
                .hasSize(17)
                .doesNotContain(Fault.ADDRESS_CHANGE)
                .doesNotContainAnyElementsOf(EnumSet.range(Fault.HOST_PAUSE, Fault.REPEATED_CRASH));
    }

    /** The holder of a lease of 100 ms trusts it for as long as its own clock says, less a margin. */
    private static Fuzzer lease(Duration margin, Fault fault) {
        return Fuzzer.of("lease", sim -> {
                    Duration lease = Duration.ofMillis(100);
                    boolean[] revoked = {false};
                    sim.spawn("grantor", host -> {
                        host.sleep(lease);
                        revoked[0] = true;
                        return null;
                    });
                    sim.spawn("holder", host -> {
                        for (long end = host.deadlineAfter(lease.minus(margin)); host.nanoTime() < end; ) {
                            host.yieldPoint();
                            assertThat(revoked[0])
                                    .as("the lease is used after its end")
                                    .isFalse();
                            host.sleep(Duration.ofMillis(1));
                        }
                        return null;
                    });
                })
                .faults(Faults.randomly(fault));
    }

    @Test
    void skewBreaksALeaseWithoutAMarginAndAPauseBreaksAny() {
        assertThat(lease(Duration.ofMillis(1), Fault.CLOCK_SKEW).search(1, 20)).isPresent();
        assertThat(lease(Duration.ofMillis(11), Fault.CLOCK_SKEW).search(1, 100))
                .isEmpty();
        assertThat(lease(Duration.ofMillis(11), Fault.HOST_PAUSE)
                        .search(1, 20)
                        .orElseThrow()
                        .injections())
                .singleElement()
                .matches(strike -> strike.fault() == Fault.HOST_PAUSE);
    }
}
