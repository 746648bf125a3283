package dev.verbatim.model.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.conformance.Conformance;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DeviceInfo;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DepartureTest {
    @Test
    void everyDepartureIsADeviationThatTheConformanceSuiteAsserts() {
        Set<String> listed = new HashSet<>();
        for (int vendor : List.of(0xFF_FFFF, 0x02C9, 0x8086)) {
            listed.addAll(Conformance.deviationsOf(new DeviceInfo(
                    "any",
                    1,
                    vendor,
                    0,
                    "",
                    OptionalInt.empty(),
                    Set.of(),
                    DeviceProfile.strict().limits(),
                    List.of())));
        }
        assertThat(Departure.values()).extracting(Departure::label).isSubsetOf(listed);
    }

    @Test
    void thePlainSimulatorIsExcusedNothing() {
        try (Simulation sim = Simulation.create(0)) {
            assertThat(Conformance.deviationsOf(sim.addHost("a").devices().getFirst()))
                    .isEmpty();
        }
    }
}
