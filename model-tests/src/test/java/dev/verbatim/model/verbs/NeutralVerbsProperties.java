package dev.verbatim.model.verbs;

import dev.verbatim.model.chain.Chains;
import dev.verbatim.model.chain.Coverage;
import dev.verbatim.model.conformance.Conformance;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.EnumSet;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.state.ActionChain;

@Tag("neutral")
class NeutralVerbsProperties {
    private final Coverage<VerbsOutcome> coverage = new Coverage<>();
    private final Set<Departure> departures = EnumSet.noneOf(Departure.class);
    private Host host;
    private Device device;
    private Set<String> knownDeviations;
    private VerbsChain driver;

    @BeforeProperty
    void open() {
        host = Verbs.open();
        device = host.openDevice();
        knownDeviations = Conformance.deviationsOf(device.info());
    }

    // Shrinking would take too long in an emulated machine; the simulator's chains shrink.
    @Property(tries = 100, shrinking = ShrinkingMode.OFF)
    void theDeviceDoesWhatTheModelAllows(@ForAll("chains") ActionChain<VerbsChain> chain) {
        coverage.add(() -> {
            try (VerbsChain opened = new VerbsChain(device, device, knownDeviations, false)) {
                driver = opened;
                chain.run().finish();
                departures.addAll(opened.departures());
                return opened.reached();
            }
        });
    }

    @AfterProperty
    void commonOutcomesWereReached() {
        device.close();
        host.close();
        System.out.println("Departures allowed for: "
                + departures.stream().map(Departure::label).toList());
        // These need a lossy network, a small port MTU, and a state that not every device has.
        coverage.expect(EnumSet.complementOf(EnumSet.of(
                VerbsOutcome.ERROR_REPORT_LOST, VerbsOutcome.OVERSIZED_DATAGRAM, VerbsOutcome.RECOVERY_FROM_SQE)));
    }

    @Provide
    Arbitrary<ActionChain<VerbsChain>> chains() {
        return Chains.of(() -> driver, VerbsActions::draw, VerbsChain::apply, 16);
    }
}
