package dev.verbatim.model.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatedProfilesTest {
    static Stream<Named<DeviceProfile>> profiles() {
        return Stream.of(
                Named.of("strict", DeviceProfile.strict()),
                Named.of("InfiniBand", DeviceProfile.infiniBand()),
                Named.of("RoCE with GID gaps", DeviceProfile.roceWithGidGaps()),
                Named.of("out of order", DeviceProfile.outOfOrder()));
    }

    @ParameterizedTest
    @MethodSource("profiles")
    void everyCasePassesAndLeavesNothingOpen(DeviceProfile profile) {

        try (Simulation sim = Simulation.builder()
                .seed(1)
                .profile(profile)
                .hazardChecks(false)
                .build()) {
            assertThat(notPassed(sim, Conformance.cases())).isEmpty();
        }
    }

    /** One port's loopback loses nothing on a real device, so only here do these two meet real losses. */
    @ParameterizedTest
    @ValueSource(strings = {"uc/messages_arrive_whole_or_not_at_all", "rc/atomics_run_in_order"})
    void casesAboutLossHoldOnALossyLink(String name) {
        assertThat(Conformance.casesMatching(name)).hasSize(1);
        for (long seed = 1; seed <= 30; seed++) {
            try (Simulation sim =
                    Simulation.builder().seed(seed).packetLoss(0.08).build()) {
                assertThat(notPassed(sim, Conformance.casesMatching(name)))
                        .as("seed %d", seed)
                        .isEmpty();
            }
        }
    }

    /** A case that accepts several outcomes, or looks only at the end, could pass without meeting its situation. */
    @ParameterizedTest
    @CsvSource({
        "rc/atomic_runs_once_when_retransmitted, repeated atomic",
        "rc/more_than_max_dest_rd_atomic/read, refused request",
        "rc/more_than_max_dest_rd_atomic/fetch_add, refused request",
        "rc/peer_ready_before_retries_end, acknowledgement timeout",
        "rc/psn_ahead/write, acknowledgement timeout",
        "rc/rnr_retry_7/write_imm, receiver not ready",
        "rc/limit_sq_full, send queue full"
    })
    void aCaseMeetsTheSituationThatItNames(String name, String path) {
        try (Simulation sim = Simulation.create(1)) {
            assertThat(notPassed(sim, Conformance.casesMatching(name))).isEmpty();
            assertThat(sim.coverage()).containsEntry("device: " + path, true);
        }
    }

    /** Runs the cases on a new host, and checks that they leave nothing open there. */
    static List<CaseResult> notPassed(Simulation sim, List<ConformanceCase> cases) {
        List<CaseResult> results = new ArrayList<>();
        try (Device device = sim.addHost("a").openDevice()) {
            assertThat(Conformance.run(device, cases, results::add).total()).isEqualTo(cases.size());
        }
        assertThat(sim.usage("a").openObjects()).as("objects left open").isZero();
        return results.stream()
                .filter(result -> result.verdict() != Verdict.PASSED)
                .toList();
    }
}
