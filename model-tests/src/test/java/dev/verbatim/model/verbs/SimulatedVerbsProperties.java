package dev.verbatim.model.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.chain.Chains;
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
    private final Set<VerbsOutcome> reached = EnumSet.noneOf(VerbsOutcome.class);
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
                .hazardChecks(false);
        try (Simulation sim = builder.build()) {
            try (Device a = sim.addHost("a").openDevice();
                    Device b = sim.addHost("b").openDevice();
                    VerbsChain opened = new VerbsChain(a, b, Set.of(), loss > 0)) {
                driver = opened;
                chain.run().finish();
                reached.addAll(opened.reached());
            }
            assertThat(sim.usage("a").openObjects() + sim.usage("b").openObjects())
                    .isZero();
        }
    }

    @AfterProperty
    void everyOutcomeWasReached() {
        assertThat(reached).contains(VerbsOutcome.values());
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
