package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.chain.Chains;
import dev.verbatim.model.chain.Coverage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

class SimulatedRogueProperties {
    private final Coverage<String> coverage = new Coverage<>();

    // A smaller seed is not a simpler one.
    @Property(tries = 100, shrinking = ShrinkingMode.OFF)
    void arbitraryBytesCloseOnlyTheirOwnChannel(@ForAll("seeds") long seed, @ForAll("profiles") DeviceProfile profile) {
        coverage.add(() -> runRogues(seed, profile));
    }

    private static Set<String> runRogues(long seed, DeviceProfile profile) {
        Set<String> seen = new TreeSet<>();
        try (Simulation sim = Simulation.builder()
                .seed(seed)
                .profile(profile)
                .hazardChecks(seed % 3 == 0)
                .traceEvents(0)
                .build()) {
            try (RogueHarness harness = new RogueHarness(
                    sim.addHost("victim"), sim.addHost("client"), sim.addHost("rogue"), seed % 2 == 0 ? 1 : 2, seed)) {
                for (int rogue = 0; rogue < 20; rogue++) {
                    harness.rideOutRogue();
                }
                harness.finish();
                seen.addAll(harness.seen);
            }
            assertThat(sim.usage("victim").openObjects()).isZero();
        }
        return seen;
    }

    @AfterProperty
    void theRoguesGotFarEnoughToMatter() {
        coverage.expect(List.of(
                "greeting refused",
                "message delivered",
                "large message delivered",
                "ring written",
                "PROTOCOL_VIOLATION",
                "WORK_FAILED"));
    }

    @Provide
    Arbitrary<Long> seeds() {
        return Chains.drawn(RandomGenerator::nextLong);
    }

    @Provide
    Arbitrary<DeviceProfile> profiles() {
        return Arbitraries.of(DeviceProfile.builtIn());
    }
}
