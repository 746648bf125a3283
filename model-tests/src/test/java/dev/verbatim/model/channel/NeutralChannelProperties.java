package dev.verbatim.model.channel;

import dev.verbatim.model.chain.Chains;
import dev.verbatim.model.chain.Coverage;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.EnumSet;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.state.ActionChain;

@Tag("neutral")
class NeutralChannelProperties {
    private final Coverage<ChannelOutcome> coverage = new Coverage<>();
    private ChannelChain driver;

    // Shrinking would take too long in an emulated machine; the simulator's chains shrink.
    @Property(tries = 30, shrinking = ShrinkingMode.OFF)
    void channelsDoWhatTheModelAllows(
            @ForAll("chains") ActionChain<ChannelChain> chain, @ForAll("setups") ChannelSetup setup) {
        coverage.add(() -> {
            try (Host host = Verbs.open();
                    ChannelChain opened = new ChannelChain(host, host, setup)) {
                driver = opened;
                chain.run().finish();
                return opened.reached();
            }
        });
    }

    @AfterProperty
    void commonOutcomesWereReached() {
        // Flags need a device that promises ordered placement, and the others a race that real time seldom repeats.
        coverage.expect(EnumSet.complementOf(EnumSet.of(
                ChannelOutcome.BY_RING_WITH_FLAGS,
                ChannelOutcome.SEND_TIMED_OUT,
                ChannelOutcome.PASSED_A_STUCK_CHANNEL)));
    }

    @Provide
    Arbitrary<ActionChain<ChannelChain>> chains() {
        return Chains.of(() -> driver, ChannelActions::draw, ChannelChain::apply, 50);
    }

    @Provide
    Arbitrary<ChannelSetup> setups() {
        return Chains.drawn(ChannelSetup::draw);
    }
}
