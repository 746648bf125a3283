package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.chain.Chains;
import dev.verbatim.model.chain.Coverage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Capability;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.state.ActionChain;

class SimulatedChannelProperties {
    private final Coverage<ChannelOutcome> coverage = new Coverage<>();
    private ChannelChain driver;

    @Property(tries = 200)
    void channelsDoWhatTheModelAllows(
            @ForAll("chains") ActionChain<ChannelChain> chain,
            @ForAll("setups") ChannelSetup setup,
            @ForAll("profiles") DeviceProfile profile,
            @ForAll("losses") double loss,
            @ForAll boolean hostile,
            @ForAll boolean hazardChecks,
            @ForAll long seed) {
        Simulation.Builder builder = Simulation.builder()
                .seed(seed)
                .packetLoss(hostile ? 0 : loss)
                .hazardChecks(hazardChecks)
                .faults(hostile ? Faults.hostile() : Faults.none())
                .traceEvents(0);
        coverage.add(() -> run(chain, builder, setup, profile));
    }

    private Set<ChannelOutcome> run(
            ActionChain<ChannelChain> chain, Simulation.Builder builder, ChannelSetup setup, DeviceProfile profile) {
        try (Simulation sim = builder.build()) {
            try (ChannelChain opened =
                    new ChannelChain(sim.addHost("a", profile, 2), sim.addHost("b", profile, 2), setup)) {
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
        coverage.expect(EnumSet.allOf(ChannelOutcome.class));
    }

    @Provide
    Arbitrary<ActionChain<ChannelChain>> chains() {
        return Chains.of(() -> driver, ChannelActions::draw, ChannelChain::apply, 50);
    }

    @Provide
    Arbitrary<ChannelSetup> setups() {
        return Chains.drawn(ChannelSetup::draw);
    }

    @Provide
    Arbitrary<DeviceProfile> profiles() {
        List<DeviceProfile> profiles = new ArrayList<>(DeviceProfile.builtIn());
        profiles.add(DeviceProfile.infiniBand()
                .capabilities(Set.of(Capability.ATOMICS, Capability.SHARED_RECEIVE_QUEUES))
                .name("no-windows"));
        return Arbitraries.of(profiles);
    }

    @Provide
    Arbitrary<Double> losses() {
        return Arbitraries.of(0.0, 0.0, 0.0, 0.01);
    }
}
