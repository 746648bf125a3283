package dev.verbatim.model.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.chain.Chains;
import dev.verbatim.model.chain.Coverage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Device;
import java.util.EnumSet;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.state.ActionChain;

class SimulatedVerbsProperties {
    private final Coverage<VerbsOutcome> coverage = new Coverage<>();
    private VerbsChain driver;

    @Property(tries = 1000)
    void everyProfileDoesWhatTheModelAllows(
            @ForAll("chains") ActionChain<VerbsChain> chain,
            @ForAll("profiles") DeviceProfile profile,
            @ForAll("losses") double loss,
            @ForAll long seed) {
        Simulation.Builder builder = Simulation.builder()
                .seed(seed)
                .profile(profile)
                .packetLoss(loss)
                .hazardChecks(false)
                .traceEvents(0);
        coverage.add(() -> run(chain, builder, loss > 0));
    }

    private Set<VerbsOutcome> run(ActionChain<VerbsChain> chain, Simulation.Builder builder, boolean lossy) {
        try (Simulation sim = builder.build()) {
            try (Device a = sim.addHost("a").openDevice();
                    Device b = sim.addHost("b").openDevice();
                    VerbsChain opened = new VerbsChain(a, b, Set.of(), lossy)) {
                driver = opened;
                chain.run().finish();
            }
            assertThat(sim.usage("a").openObjects() + sim.usage("b").openObjects())
                    .isZero();
            return driver.reached();
        }
    }

    @AfterProperty
    void everyOutcomeWasReached() {
        coverage.expect(EnumSet.allOf(VerbsOutcome.class));
    }

    @Provide
    Arbitrary<ActionChain<VerbsChain>> chains() {
        return Chains.of(() -> driver, VerbsActions::draw, VerbsChain::apply, 30);
    }

    @Provide
    Arbitrary<DeviceProfile> profiles() {
        return Arbitraries.of(DeviceProfile.builtIn());
    }

    @Provide
    Arbitrary<Double> losses() {
        return Arbitraries.of(0.0, 0.0, 0.0, 0.02);
    }
}
