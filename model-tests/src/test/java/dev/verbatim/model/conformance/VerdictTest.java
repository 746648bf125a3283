package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.verbs.CompletionStatus.REM_ACCESS_ERR;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.VerbsException.Reason.INTERRUPTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The suite must be able to fail, and must excuse only what is listed. */
class VerdictTest {
    private static final ConformanceCase NEEDS_AN_EVENT =
            Conformance.casesMatching("rc/rkey_bad_read").getFirst();

    private final Simulation sim =
            Simulation.builder().seed(1).hazardChecks(false).build();
    private final Device device = sim.addHost("a").openDevice();

    @AfterEach
    void close() {
        sim.close();
    }

    @Test
    void aDeviceThatSwallowsEventsFails() {
        CaseResult result = NEEDS_AN_EVENT.run(swallowingEvents());

        assertThat(result.verdict()).isEqualTo(Verdict.FAILED);
        assertThat(result.detail()).isEqualTo("QP_ACCESS_ERR raised: saw false, expected true");
    }

    @Test
    void theSameFaultIsAKnownDeviationOnSoftRoceWhateverItsName() {
        Device softRoce = swallowingEvents();
        DeviceInfo real = device.info();
        doReturn(new DeviceInfo(
                        "any", 1, 0xFFFFFF, 0, "", real.numaNode(), real.capabilities(), real.limits(), real.ports()))
                .when(softRoce)
                .info();

        CaseResult result = NEEDS_AN_EVENT.run(softRoce);

        assertThat(result.verdict()).isEqualTo(Verdict.KNOWN_DEVIATION);
        assertThat(result.deviations()).containsExactly("no-access-error-event");
    }

    @ParameterizedTest
    @CsvSource({
        "rc/wrong, A's request 1, SUCCESS,      KNOWN_DEVIATION",
        "rc/wrong, A's request 1, WR_FLUSH_ERR, FAILED",
        "rc/wrong, A's request 2, SUCCESS,      FAILED",
        "rc/other, A's request 1, SUCCESS,      FAILED"
    })
    void aDeviationExcusesOnlyItsOwnCaseAspectAndOutcome(String name, String aspect, String seen, Verdict verdict) {
        Catalog cases = new Catalog();
        cases.on(RC, "wrong", CONTRACT, (_, a, _) -> {
            a.post(1, WRITE);
            a.sends.expect(1, REM_ACCESS_ERR);
        });

        CaseResult result = cases.toList()
                .getFirst()
                .run(device, List.of(Deviation.named("odd").seen(name, aspect, seen)));

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.detail()).contains("saw SUCCESS, expected REM_ACCESS_ERR");
    }

    @Test
    void oneStrayByteFails() {
        Catalog cases = new Catalog();
        cases.on(RC, "one_byte_more", CONTRACT, (_, a, _) -> {
            a.post(a.add(1, READ, 65));
            a.sends.success(1);
            a.memory.gained(0, a.peer().memory.original(0, 64)).expect();
        });

        assertThat(cases.toList().getFirst().run(device).detail()).contains("A's memory: saw wrong from byte 64");
    }

    @Test
    void aDeadLinkFailsCasesWithoutHangingOrLeaking() {
        List<ConformanceCase> cases = Conformance.casesMatching("rc/ok_");
        try (Simulation dead = Simulation.builder().seed(1).packetLoss(1).build()) {
            assertThat(SimulatedProfilesTest.notPassed(dead, cases))
                    .hasSameSizeAs(cases)
                    .allMatch(result -> result.verdict() == Verdict.FAILED);
        }
    }

    @Test
    void aMissingFeatureIsUnsupportedAndNeverAFailure() {
        DeviceProfile plain = DeviceProfile.strict().capabilities(Set.of());
        try (Simulation bare =
                Simulation.builder().seed(1).profile(plain).hazardChecks(false).build()) {
            List<CaseResult> results = SimulatedProfilesTest.notPassed(bare, Conformance.cases());

            assertThat(results).allMatch(result -> result.verdict() == Verdict.UNSUPPORTED);
            assertThat(results)
                    .extracting(CaseResult::name)
                    .contains("rc/atomic_cas_hit", "srq/full", "rc/mw2_bounds/write");
        }
    }

    @Test
    void anInterruptEndsTheRunRatherThanFailingEveryCase() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> Conformance.run(device, Conformance.casesMatching("rc/ok_"), _ -> {}))
                    .isInstanceOfSatisfying(
                            VerbsException.class, e -> assertThat(e.reason()).isEqualTo(INTERRUPTED));
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void aFilterIgnoresCaseAndSpaces() {
        assertThat(Conformance.casesMatching(" RC/Peer_Gone "))
                .extracting(ConformanceCase::name)
                .containsExactly("rc/peer_gone_retry_6", "rc/peer_gone_retry_7");
    }

    @Test
    void theManualExplainsEveryDeviation() throws IOException {
        assertThat(Files.readString(Path.of("../docs/conformance.md")))
                .contains(allDeviations()
                        .map(deviation -> "| `" + deviation.name() + "` |")
                        .toList());
    }

    @Test
    void everyListedOutcomeBelongsToACase() {
        assertThat(allDeviations().flatMap(deviation -> deviation.sightings().stream()))
                .allMatch(sighting -> Conformance.cases().stream()
                        .anyMatch(each -> sighting.cases().matcher(each.name()).matches()));
    }

    @ParameterizedTest
    @CsvSource({
        "UNCHECKED_BINDS, rc/mw_bind_not_allowed",
        "UNCHECKED_BINDS, rc/mw_dereg_bound_mr",
        "NO_ATOMICS_THROUGH_WINDOWS, rc/mw2_grants/fetch_add",
        "SENDS_DATAGRAMS_ABOVE_MTU, ud/ud_over_mtu",
        "NO_SENDS_WITHOUT_RTS, rc/post_send_in_err_before_rts",
        "NO_REUSE_AFTER_RESET, rc/modify_to_reset_and_up_again",
        "IGNORES_QUEUE_PAIR_RIGHTS, rc/access_qp_no_read/read",
        "NO_ESTABLISHED_EVENT, rc/post_recv_in_init",
        "NO_LAST_RECEIVE_EVENT, rc/srq_last_wqe",
        "GRANTS_NO_INLINE, rc/limit_granted_caps"
    })
    void oneMakersDeviationIsAFailureOnAnothersDevice(Quirk quirk, String name) {
        DeviceProfile maker = DeviceProfile.named(quirk == Quirk.GRANTS_NO_INLINE ? "broadcom" : "omnipath");
        DeviceProfile other = maker.capabilities(DeviceProfile.strict().capabilities())
                .mtu(Mtu.BYTES_1024)
                .with(quirk);
        try (Device wrong = sim.addHost("b", other).openDevice()) {
            assertThat(Conformance.casesMatching(name).getFirst().run(wrong).verdict())
                    .isEqualTo(Verdict.FAILED);
        }
    }

    /** The E810 grants 127 requests, and takes 254 small ones. */
    @ParameterizedTest
    @CsvSource({"4, PASSED", "9, FAILED"})
    void aQueueMayHoldMoreThanItGrantedButNotLess(int claimedDepth, Verdict verdict) {
        Device misstating = wrap(Device.class, device);
        doAnswer(_ -> {
                    ProtectionDomain real = device.createProtectionDomain();
                    ProtectionDomain domain = wrap(ProtectionDomain.class, real);
                    doAnswer(call -> {
                                QueuePair queuePair = wrap(QueuePair.class, real.createQueuePair(call.getArgument(0)));
                                doReturn(new QueuePairCapacity(claimedDepth, 8, 2, 2, 0))
                                        .when(queuePair)
                                        .capacity();
                                return queuePair;
                            })
                            .when(domain)
                            .createQueuePair(any());
                    return domain;
                })
                .when(misstating)
                .createProtectionDomain();
        assertThat(Conformance.casesMatching("rc/limit_sq_"))
                .hasSize(3)
                .allMatch(each -> each.run(misstating).verdict() == verdict);
    }

    private static Stream<Deviation> allDeviations() {
        return Vendors.DEVIATIONS.values().stream().flatMap(List::stream);
    }

    private static <T> T wrap(Class<T> type, T real) {
        return mock(type, withSettings().stubOnly().defaultAnswer(delegatesTo(real)));
    }

    private Device swallowingEvents() {
        Device wrong = wrap(Device.class, device);
        doReturn(null).when(wrong).pollEvent();
        return wrong;
    }
}
