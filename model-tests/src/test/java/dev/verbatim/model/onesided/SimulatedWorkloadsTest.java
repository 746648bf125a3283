package dev.verbatim.model.onesided;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many more workloads than a device has time for, on separate hosts, with faults, and by the devices' own counts. */
class SimulatedWorkloadsTest {
    private static final int SEEDS = Integer.getInteger("onesided.seeds", 30);

    @Test
    void ranksFollowTheModelWithinTheirPinLimitAndLeakNothing() {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                run(seed);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void aSeedDecidesTheWholeRun(int seed) {
        assertThat(run(seed)).isEqualTo(run(seed)).isNotEqualTo(run(seed + 1));
    }

    private static long run(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Workload workload = Workload.random(random, 1 + seed % 2, 80);
        int ranks = workload.shape().ranks();
        int ranksPerHost = seed % 5 == 0 ? 2 : 1;
        DeviceProfile profile = DeviceProfile.builtIn()
                .get(random.nextInt(DeviceProfile.builtIn().size()));
        try (Simulation sim = Simulation.builder()
                .seed(seed)
                .faults(seed % 3 == 0 ? Faults.none() : Faults.hostile())
                .traceEvents(0)
                .timeLimit(Duration.ofHours(1))
                .build()) {
            List<Host> hosts = IntStream.range(0, Math.ceilDiv(ranks, ranksPerHost))
                    .mapToObj(each -> sim.addHost("node" + each, profile, 2))
                    .toList();
            workload.run(rank -> hosts.get(rank / ranksPerHost), Duration.ofSeconds(30));
            for (Host host : hosts) {
                HostUsage usage = sim.usage(host.name());
                assertThat(usage.peakPinnedBytes())
                        .isLessThanOrEqualTo(ranksPerHost * workload.shape().pinLimitBytes());
                assertThat(usage.openObjects()).isZero();
            }
            return sim.digest();
        }
    }
}
