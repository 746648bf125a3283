package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.testsupport.Log;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run says of all that it could not control, inject or finish. */
class UntestedTest {
    private final List<String> warnings = new ArrayList<>();

    private Fuzzer fuzzer(Fuzzer.Experiment experiment) {
        return Fuzzer.of("test", experiment).faults(Faults.none()).onWarning(warnings::add);
    }

    private static void write(Simulation sim, long times) {
        End a = new End(sim.addHost("a"));
        End b = new End(sim.addHost("b"));
        sim.waive(Hazard.LEAK);
        a.connectTo(b);
        sim.spawn("a", _ -> {
            for (long id = 0; id < times; id++) {
                a.qp.postWrite(id, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
                a.awaitSuccess();
            }
            return null;
        });
    }

    @Test
    void verbsOpenOnASimulatedThreadGivesItsHostWhateverIsNamed() {
        try (Simulation sim = Simulation.create(1)) {
            Task<List<String>> names = sim.spawn("mine", host -> {
                try (Host opened = Verbs.open()) {
                    opened.sleep(Duration.ofMinutes(5));
                }
                return List.of(
                        Verbs.open().name(),
                        host.spawn(
                                        "inner",
                                        () -> Verbs.open(HostOptions.defaults().provider("native"))
                                                .name())
                                .join(Duration.ofSeconds(1)));
            });
            sim.run();

            assertThat(names.get()).containsExactly("mine", "mine");
            assertThat(sim.nanoTime()).isGreaterThan(Duration.ofMinutes(5).toNanos());
        }
    }

    @Test
    void onTheExperimentsOwnThreadItIsWarnedOf() {
        assertThat(fuzzer(_ -> Verbs.open(HostOptions.defaults().provider("sim"))
                                .close())
                        .search(1, 2))
                .isEmpty();

        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("Verbs.open() was called at dev.verbatim.sim.UntestedTest", "untested");
    }

    @Test
    void aRunThatRepeatsAndMeetsAllItsFaultsSaysNothing() {
        assertThat(fuzzer(sim -> write(sim, 50))
                        .faults(Faults.hostile().without(Fault.TORN_PLACEMENT, Fault.TORN_READ, Fault.SPLIT_ATOMIC))
                        .search(1, 30))
                .isEmpty();

        assertThat(warnings).isEmpty();
    }

    @Test
    void faultsThatNeverStruckAreNamedWithTheReason() {
        assertThat(fuzzer(sim -> write(sim, 50))
                        .faults(Faults.hostile().with(Fault.HOST_CRASH))
                        .search(1, 30))
                .isEmpty();

        assertThat(warnings).containsExactly("""
                test passed 30 seeds, but:
                  TORN_PLACEMENT, TORN_READ, SPLIT_ATOMIC never struck: the program did no WRITE, READ or atomic that it could strike
                  HOST_CRASH never struck: no packet reached a host that runs only daemons""");
    }

    @Test
    void aTestThatCountsOnDamageIsToldThatItFailsWithout() {
        Fuzzer needy = fuzzer(sim -> {
                    Host host = sim.addHost("a");
                    assertThatThrownBy(() -> IntStream.range(0, 5000)
                                    .forEach(_ -> host.openDevice().close()))
                            .isInstanceOf(VerbsException.class);
                })
                .faults(Faults.randomly(Fault.SETUP_FAILURE));

        assertThat(needy.search(1, 6)).isEmpty();

        assertThat(warnings).singleElement().asString().contains("without the faults that it asks for, it fails");
    }

    @Test
    void aPassThatDoesNotRepeatIsAWarningOrOnRequestAFailure() {
        AtomicInteger runs = new AtomicInteger();
        Fuzzer restless = fuzzer(sim -> write(sim, runs.incrementAndGet()));

        assertThat(restless.search(1, 5)).isEmpty();

        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("seed 1 took another course", "identity-hash order", "first differ in", "post WRITE");
        assertThatThrownBy(() -> restless.requireDeterminism(true).search(1, 5))
                .hasMessageContaining("took another course");
    }

    @Test
    void oneWhoseFirstRunAloneDiffersIsToldToLookForStaticState() {
        AtomicBoolean warm = new AtomicBoolean();

        assertThat(fuzzer(sim -> write(sim, warm.getAndSet(true) ? 1 : 2)).search(1, 5))
                .isEmpty();

        assertThat(warnings).singleElement().asString().contains("Only its first run differs");
    }

    @Test
    void anEndlessExchangeIsWarnedOfAndStoppedAtALimitThatCanBeRaised() {
        try (Log log = new Log()) {
            Outcome endless = fuzzer(sim -> write(sim, Long.MAX_VALUE))
                    .eventLimit(20_000)
                    .search(1, 1)
                    .orElseThrow();

            assertThat(log.lines()).singleElement().asString().contains("may never end", "stopped at 20000");
            assertThat(endless.summary()).contains("livelock", "raise eventLimit", "End.awaitOutcome");
            assertThat(fuzzer(sim -> write(sim, 10_000)).eventLimit(20_000).search(1, 1))
                    .isPresent();
            assertThat(fuzzer(sim -> write(sim, 10_000)).eventLimit(200_000).search(1, 1))
                    .isEmpty();
        }
    }

    @Test
    void daemonsThatIgnoreTheirInterruptAndKeepBusyDoNotHoldTheEndUp() {
        try (Simulation sim = Simulation.create(1)) {
            sim.spawnDaemon("a", host -> {
                while (true) {
                    var _ = Thread.interrupted();
                    host.sleep(Duration.ofNanos(1));
                }
            });
            sim.run();

            assertThat(sim.nanoTime()).isBetween(1_000_000L, 1_000_000_000L);
            assertThat(sim.warnings())
                    .satisfiesExactly(
                            first -> assertThat(first).contains("only daemons"),
                            second -> assertThat(second).contains("stopped by force", "a waits for"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "join", "advance", "runUntil"})
    void anInterruptEndsAnEndlessRun(String how) throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        Fuzzer endless = fuzzer(sim -> {
                    write(sim, Long.MAX_VALUE);
                    sim.after(Duration.ofMillis(1), begun::countDown);
                    switch (how) {
                        case "join" ->
                            sim.spawn("b", host -> host.openDevice().awaitEvent(Long.MAX_VALUE))
                                    .join(Duration.ofMinutes(5));
                        case "advance" -> sim.advance(Duration.ofMinutes(5));
                        case "runUntil" -> sim.runUntil(() -> false);
                        default -> sim.run();
                    }
                })
                .eventLimit(Long.MAX_VALUE);
        Thread test =
                Thread.ofPlatform().daemon().start(() -> thrown.complete(catchThrowable(() -> endless.search(7, 100))));

        begun.await();
        test.interrupt();

        assertThat(thrown.get(1, TimeUnit.MINUTES))
                .hasFieldOrPropertyWithValue("reason", VerbsException.Reason.INTERRUPTED)
                .hasMessageContaining("interrupted at seed 7");
    }

    @Test
    void anActionOrABodyThatNeverRanIsWarnedOf() {
        assertThat(fuzzer(sim -> sim.after(Duration.ofSeconds(1), () -> sim.crash("a")))
                        .search(1, 1))
                .isEmpty();
        assertThat(warnings).singleElement().asString().contains("sim.after never ran");

        try (Log log = new Log()) {
            Simulation forgotten = Simulation.create(1);
            forgotten.spawn("a", Host::name);
            forgotten.close();
            assertThat(log.lines()).containsExactly("bodies were spawned but never ran; call run()");
        }
    }

    @Test
    void aTimeLimitReachesTheSimulation() {
        Fuzzer sleeper = fuzzer(sim -> sim.addHost("a").sleep(Duration.ofHours(1)));

        assertThat(sleeper.search(1, 1).orElseThrow().summary()).contains("deadlock");
        assertThat(sleeper.timeLimit(Duration.ofHours(2)).search(1, 1)).isEmpty();
    }
}
