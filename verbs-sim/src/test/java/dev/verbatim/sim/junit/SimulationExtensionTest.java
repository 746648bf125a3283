package dev.verbatim.sim.junit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.testsupport.Log;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.LinkLayer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

class SimulationExtensionTest {
    private static final List<Long> SEEDS_RUN = new ArrayList<>();
    private static final Set<Thread> THREADS_USED = ConcurrentHashMap.newKeySet();

    /** Run only from the tests below; the build leaves nested classes alone. */
    static class Sample {
        @SimulationTest(seeds = 5, firstSeed = 10, profiles = "infiniband", waive = Hazard.LEAK)
        void passes(TestInfo other, Simulation sim) {
            SEEDS_RUN.add(sim.seed());
            assertThat(other.getDisplayName()).startsWith("passes");
            assertThat(sim.addHost("a").openDevice().port().linkLayer()).isEqualTo(LinkLayer.INFINIBAND);
        }

        @SimulationTest(
                seeds = 40,
                faults = FaultMix.NONE,
                with = {Fault.CLOCK_SKEW, Fault.THREAD_PAUSE},
                without = Fault.THREAD_PAUSE)
        void picksItsFaults(Simulation sim) {
            sim.addHost("a").yieldPoint();
            assertThat(sim.injections()).containsExactly(new Injection(Fault.CLOCK_SKEW, 1));
        }

        @SimulationTest(timeLimit = 1500, timeUnit = TimeUnit.MILLISECONDS)
        void outlastsItsLimit(Simulation sim) {
            sim.spawnDaemon("b", host -> host.sleep(Duration.ofDays(1)));
            sim.addHost("a").sleep(Duration.ofSeconds(2));
        }

        @SimulationTest(seeds = 5)
        void assumes(Simulation sim) {
            Assumptions.assumeTrue(sim.seed() > 2);
            assertThat(sim.seed()).as("the seed").isLessThan(5);
        }

        @SimulationTest(seeds = 50, parallel = true)
        void assumesInParallel(Simulation sim) {
            THREADS_USED.add(Thread.currentThread());
            assumes(sim);
        }

        @SimulationTest(seeds = 2)
        void doesNotRepeat(Simulation sim) {
            SEEDS_RUN.add(sim.seed());
            SEEDS_RUN.forEach(_ -> sim.spawn("a", Host::name));
        }

        @SimulationTest
        void failsInABodyThatItForgetsToRun(Simulation sim) {
            SEEDS_RUN.add(sim.seed());
            sim.spawn("a", _ -> assertThat(sim.seed()).as("the seed").isNotEqualTo(42));
        }
    }

    private static List<Throwable> run(String method, Map<String, String> settings) {
        SEEDS_RUN.clear();
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectMethod(
                                        Sample.class,
                                        Arrays.stream(Sample.class.getDeclaredMethods())
                                                .filter(each -> each.getName().equals(method))
                                                .findFirst()
                                                .orElseThrow()))
                                .filters(EngineFilter.includeEngines("junit-jupiter"))
                                .configurationParameters(settings)
                                .build(),
                        listener);
        assertThat(listener.getSummary().getTestsStartedCount()).isOne();
        return listener.getSummary().getFailures().stream()
                .map(TestExecutionSummary.Failure::getException)
                .toList();
    }

    @Test
    void theMethodRunsForEachSeedAndAgainForTheFirstThree() {
        assertThat(run("passes", Map.of())).isEmpty();
        assertThat(SEEDS_RUN).containsExactly(10L, 11L, 12L, 13L, 14L, 10L, 11L, 12L);
        assertThat(run("passes", Map.of("verbatim.seeds", " 2 "))).isEmpty();
        assertThat(SEEDS_RUN).containsExactly(10L, 11L, 10L, 11L);
        assertThat(run("passes", Map.of("verbatim.seeds", "0")).getFirst()).hasMessageContaining("at least 1 seed");
    }

    @Test
    void aFailurePrintsTheLineThatReplaysItAlone(@TempDir Path folder) {
        Throwable failure = run("failsInABodyThatItForgetsToRun", Map.of()).getFirst();
        assertThat(failure).hasMessageContainingAll("the seed", "Seed 42");
        Matcher line = Pattern.compile("Replay with -Dverbatim.replay=(\\S+)").matcher(failure.getMessage());
        assertThat(line.find()).isTrue();

        Map<String, String> replay = Map.of("verbatim.replay", line.group(1), "verbatim.traces", folder.toString());
        assertThat(run("failsInABodyThatItForgetsToRun", replay).getFirst())
                .hasMessageStartingWith(failure.getMessage().substring(0, line.end()));
        assertThat(SEEDS_RUN).containsExactly(42L);
        assertThat(folder.resolve("Sample.failsInABodyThatItForgetsToRun.txt"))
                .content()
                .contains("a threw");
        try (Log log = new Log()) {
            assertThat(run("passes", replay)).isEmpty();
            assertThat(log.lines().getFirst())
                    .contains("Sample.passes runs its own seeds", "failsInABodyThatItForgetsToRun");
        }
        assertThat(SEEDS_RUN).hasSize(8);
    }

    @Test
    void aTestPicksItsFaultsAndItsLimit() {
        assertThat(run("picksItsFaults", Map.of())).isEmpty();
        assertThat(run("outlastsItsLimit", Map.of()).getFirst()).hasMessageContaining("time limit of PT1.5S");
    }

    @Test
    void aTestThatDoesNotRepeatFailsOnlyOnRequest() {
        assertThat(run("doesNotRepeat", Map.of())).isEmpty();
        assertThat(run("doesNotRepeat", Map.of("verbatim.deterministic", "True"))
                        .getFirst())
                .hasMessageContaining("took another course");
    }

    @Test
    void onRequestSeedsRunOnEveryCoreAndFailAlike() {
        Throwable alone = run("assumes", Map.of()).getFirst();
        assertThat(run("assumesInParallel", Map.of()).getFirst())
                .hasMessageStartingWith(
                        alone.getMessage().substring(0, alone.getMessage().indexOf("Replay with")));
        THREADS_USED.remove(Thread.currentThread());
        int cores = Runtime.getRuntime().availableProcessors();
        assertThat(THREADS_USED).hasSizeBetween(cores == 1 ? 0 : 2, cores);
    }

    @Test
    void anAssumptionSkipsOnlyItsSeed() {
        assertThat(run("assumes", Map.of()).getFirst()).hasMessageContaining("Seed 5");
    }
}
