package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static void exchange(Simulation sim) {
        try (End a = new End(sim.addHost("a"));
                End b = new End(sim.addHost("b"))) {
            a.connectTo(b);
            a.memory.fill((byte) 1);
            for (int id = 0; id < 10; id++) {
                a.qp.postWrite(id, a.region, 0, 2000, b.region.remote(), 2000L * id, SIGNALED);
                a.qp.postRead(id, a.region, 4000, 2000, b.region.remote(), 2000L * id, SIGNALED);
                a.awaitSuccess();
                a.awaitSuccess();
            }
            assertThat(b.memory.mismatch(a.memory)).isEqualTo(20_000);
        }
    }

    @ParameterizedTest
    @EnumSource(value = Fault.class, to = "SETUP_FAILURE")
    void eachSurvivableFaultChangesTheRunAndNothingElse(Fault fault) {
        Fuzzer calm =
                Fuzzer.of("exchange", FaultsTest::exchange).profiles("strict").faults(Faults.none());
        Fuzzer faulty = calm.faults(Faults.none().and(fault, 2));
        List<Outcome> outcomes = LongStream.range(0, 12)
                .mapToObj(seed -> faulty.run(faulty.scenario(seed)))
                .toList();
        if (fault == Fault.HOST_CRASH) {
            assertThat(outcomes)
                    .as("hosts without daemons never crash")
                    .allMatch(outcome -> outcome.injections().isEmpty());
        } else {
            assertThat(outcomes).allMatch(outcome -> outcome.injections().equals(List.of(new Injection(fault, 2))));
            assertThat(outcomes)
                    .anyMatch(outcome -> outcome.digest()
                            != calm.run(calm.scenario(outcome.scenario().seed()))
                                    .digest());
            assertThat(outcomes.stream().noneMatch(Outcome::failed)).isEqualTo(fault.isSurvivable());
        }
    }

    @Test
    void survivableFaultsNeverUseUpTheRetriesAndReachTheRarePaths() {
        Fuzzer fuzzer = Fuzzer.of("exchange", FaultsTest::exchange);
        Set<String> reached = new TreeSet<>();
        for (long seed = 0; seed < 300; seed++) {
            Outcome outcome = fuzzer.run(fuzzer.scenario(seed));
            assertThat(outcome.summary()).isEqualTo("passed");
            outcome.coverage().forEach((path, wasReached) -> reached.add(wasReached ? path : ""));
        }
        assertThat(reached).contains("device: sequence error", "device: lost read response", "device: repeated read");
        assertThat(reached).doesNotContain("device: refused request");
    }

    @Test
    void scriptingTheFaultsOfARandomRunGivesTheSameRunWithOrWithoutATrace() {
        Fuzzer random = Fuzzer.of("exchange", FaultsTest::exchange).faults(Faults.destructive());
        for (long seed = 0; seed < 50; seed++) {
            Outcome first = random.run(random.scenario(seed));
            Fuzzer scripted = random.faults(Faults.exactly(first.injections()));
            assertThat(scripted.replay(scripted.scenario(seed)).digest()).isEqualTo(first.digest());
        }
    }

    @Test
    void aTornWriteStillLandsInAscendingWholeWords() {
        for (long seed = 0; seed < 20; seed++) {
            try (Simulation sim = Simulation.builder()
                    .seed(seed)
                    .faults(Faults.none().and(Fault.TORN_PLACEMENT, 1))
                    .build()) {
                End a = new End(sim.addHost("a"));
                End b = new End(sim.addHost("b"));
                a.connectTo(b);
                a.memory.fill((byte) 1);
                a.qp.postWrite(1, a.region, 0, 100, b.region.remote(), 3, SIGNALED);
                sim.runUntil(() -> b.memory.get(JAVA_BYTE, 3) == 1);
                long placedUpTo = 3 + b.memory.asSlice(3).mismatch(a.memory);
                assertThat(placedUpTo).isLessThan(103).matches(end -> end % 8 == 0);
                assertThat(b.memory.get(JAVA_BYTE, 102)).isZero();
            }
        }
    }

    @Test
    void aCrashedServerComesBackAtItsAddressWithNothingOpen() {
        try (Simulation sim = Simulation.builder()
                .faults(Faults.none().and(Fault.HOST_CRASH, 1))
                .build()) {
            AtomicInteger boots = new AtomicInteger();
            sim.spawnDaemon("server", host -> {
                assertThat(sim.usage("server").openObjects()).isZero();
                boots.incrementAndGet();
                Listener listener = host.listen(host.resolve(":1"));
                End end = new End(host);
                listener.await(Long.MAX_VALUE)
                        .accept(end.qp, new byte[0], PATIENCE)
                        .awaitDisconnected(Long.MAX_VALUE);
            });
            Task<List<Boolean>> answered = sim.spawn("client", host -> List.of(ping(host), ping(host)));
            sim.run();
            assertThat(answered.get()).containsExactly(false, true);
            assertThat(boots).hasValue(2);
        }
    }

    private static boolean ping(Host host) {
        host.sleep(Duration.ofSeconds(3));
        try (End end = new End(host);
                Connection _ = end.qp.connect(host.resolve("server:1"), new byte[0], PATIENCE)) {
            end.qp.postWrite(1, end.region, 0, 0, new RemoteRegion(0, 0, 0), 0, SIGNALED);
            return end.awaitOutcome() == null;
        }
    }

    @Test
    void aBrokenQueuePairOrDeviceRaisesItsEventAndFlushes() {
        try (Simulation sim = Simulation.create(1);
                End a = new End(sim.addHost("a"));
                End b = new End(sim.addHost("b"))) {
            a.connectTo(b);
            a.qp.postReceive(1);
            b.qp.postReceive(2);
            sim.after(Duration.ofSeconds(1), () -> sim.failQueuePair(a.qp));
            sim.after(Duration.ofSeconds(2), () -> sim.failDevice("b", "sim0"));
            assertThat(a.awaitOutcome()).hasMessageContaining("an injected fault");
            assertThat(a.device.pollEvent().kind()).isEqualTo(AsyncEvent.Kind.QP_FATAL);
            assertThat(b.awaitOutcome()).hasMessageContaining("its device failed");
            assertThat(b.device.pollEvent().kind()).isEqualTo(AsyncEvent.Kind.DEVICE_FATAL);
            assertThatThrownBy(() -> b.pd.allocate(1))
                    .hasFieldOrPropertyWithValue("reason", VerbsException.Reason.DEVICE_FAILED);
        }
    }

    @Test
    void aHazardThatNoCallHasThrownIsThrownByClose() {
        Simulation sim = Simulation.create(1);
        End a = new End(sim.addHost("a"));
        a.qp.initialize();
        a.qp.postReceive(1, a.region, 0, 8);
        a.qp.postReceive(2, a.region, 0, 8);
        assertThatThrownBy(sim::close).hasFieldOrPropertyWithValue("hazard", Hazard.OVERLAPPING_DESTINATIONS);
    }

    @Test
    void aWaiverCoversItsOwnRegionOnly() {
        try (Simulation sim = Simulation.create(1)) {
            End a = new End(sim.addHost("a"));
            MemoryRegion other = a.pd.allocate(8, Access.LOCAL_WRITE);
            a.qp.initialize();
            a.region.waive(Hazard.OVERLAPPING_DESTINATIONS);
            List.of(a.region, a.region, other).forEach(region -> a.qp.postReceive(1, region, 0, 8));
            sim.run();
            a.qp.postReceive(2, other, 0, 8);
            assertThatThrownBy(sim::run).hasMessageContaining("RECEIVE 2");
        }
    }
}
