package dev.verbatim.model.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Mtu;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatedProfilesTest {
    static Stream<DeviceProfile> profiles() {
        return Stream.concat(
                DeviceProfile.all().stream(),
                Stream.of(DeviceProfile.infiniBand()
                        .name("virtual function")
                        .with(Quirk.NEEDS_GLOBAL_ROUTE)
                        .pageBytes(1 << 16)));
    }

    @ParameterizedTest
    @MethodSource("profiles")
    void noCaseFailsOrLeavesAnythingOpen(DeviceProfile profile) {
        try (Simulation sim = Simulation.builder()
                .seed(1)
                .profile(profile)
                .hazardChecks(false)
                .traceEvents(0)
                .build()) {
            List<CaseResult> results = notPassed(sim, Conformance.cases());
            assertThat(results)
                    .filteredOn(result -> result.verdict() == Verdict.FAILED)
                    .isEmpty();
            assertThat(results.stream()
                            .flatMap(result -> result.deviations().stream())
                            .distinct())
                    .containsExactlyInAnyOrderElementsOf(deviationsOf(profile));
            assertThat(results.stream()
                            .filter(result -> result.verdict() == Verdict.UNSUPPORTED)
                            .map(result -> result.detail().replaceAll("the device lacks |.* has no |;.*", ""))
                            .distinct())
                    .containsExactlyInAnyOrderElementsOf(lacksOf(profile));
        }
    }

    private static List<String> deviationsOf(DeviceProfile profile) {
        return present(Map.of(
                "bind-rights-unchecked", profile.has(Quirk.UNCHECKED_BINDS),
                "bound-region-closes", profile.has(Quirk.UNCHECKED_BINDS),
                "no-atomics-through-windows", profile.has(Quirk.NO_ATOMICS_THROUGH_WINDOWS),
                "oversized-datagram-succeeds",
                        profile.has(Quirk.SENDS_DATAGRAMS_ABOVE_MTU) && profile.mtu() != Mtu.BYTES_4096,
                "no-sends-without-rts", profile.has(Quirk.NO_SENDS_WITHOUT_RTS),
                "no-reuse-after-reset", profile.has(Quirk.NO_REUSE_AFTER_RESET),
                "queue-pair-rights-ignored", profile.has(Quirk.IGNORES_QUEUE_PAIR_RIGHTS),
                "no-established-event", profile.has(Quirk.NO_ESTABLISHED_EVENT),
                "no-last-receive-event",
                        profile.has(Quirk.NO_LAST_RECEIVE_EVENT)
                                && profile.capabilities().contains(Capability.SHARED_RECEIVE_QUEUES),
                "no-inline-granted", profile.has(Quirk.GRANTS_NO_INLINE)));
    }

    private static List<String> lacksOf(DeviceProfile profile) {
        Map<String, Boolean> lacks = new HashMap<>(Map.of(
                "UC", profile.has(Quirk.NO_UNRELIABLE_CONNECTIONS),
                "the state SQD", profile.has(Quirk.NO_DRAINING),
                "inline data", profile.has(Quirk.GRANTS_NO_INLINE),
                "RoCE v1 beside v2", !profile.gidGaps(),
                "a read depth that can be exceeded", profile.limits().readsServed() == 255));
        for (Capability capability : Capability.values()) {
            lacks.put(capability.name(), !profile.capabilities().contains(capability));
        }
        return present(lacks);
    }

    private static List<String> present(Map<String, Boolean> flags) {
        return flags.keySet().stream().filter(flags::get).toList();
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
