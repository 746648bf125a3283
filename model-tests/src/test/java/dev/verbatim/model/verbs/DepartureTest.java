package dev.verbatim.model.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.conformance.KnownDeviations;
import dev.verbatim.sim.Simulation;
import org.junit.jupiter.api.Test;

class DepartureTest {
    @Test
    void everyDepartureIsADeviationThatTheConformanceSuiteAsserts() {
        assertThat(Departure.values()).extracting(Departure::label).isSubsetOf(KnownDeviations.ofSoftRoce());
    }

    @Test
    void theSimulatorIsExcusedNothing() {
        try (Simulation sim = Simulation.create(0)) {
            assertThat(KnownDeviations.of(sim.addHost("a").devices().getFirst()))
                    .isEmpty();
        }
    }
}
