package dev.verbatim.cli.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wrong programs fail with their reason, right ones pass, and failures replay. */
@Tag("programs")
class VerdictsTest {
    private static final String EARLY_REUSE = " -- early_reuse server ::: early_reuse client";
    private static final String HOSTILE = "verbatim run --faults hostile --hazards fail --seeds 20";

    @Test
    void aBufferReusedTooEarlyPassesWhenCalmAndFailsUnderFaults() {
        Shell.expect(0, "verbatim run --hazards fail" + EARLY_REUSE);
        Shell failed = Shell.expect(1, HOSTILE + " --html failure.html" + EARLY_REUSE);
        assertThat(failed.err())
                .containsPattern(
                        "SOURCE_CHANGED on host1: the source of SEND \\d+ .* posted in ibv_post_send, call \\d+"
                                + " of process \\d+ \\(early_reuse\\), thread \\d+, was changed in flight");
        assertThat(failed.replays()).singleElement().asString().endsWith(EARLY_REUSE);
        assertThat(Path.of("failure.html")).content().contains("SOURCE_CHANGED");
    }

    @Test
    void aPassThatOnlyWarnedOfAHazardSaysSoInItsLastLine() {
        assertThat(Shell.expect(0, "verbatim run --seeds 2 scenarios source_changed")
                        .err())
                .endsWith("but with the hazards above, which --hazards fail would not allow\n");
    }

    @Test
    void itsMendedVersionPasses() {
        assertThat(Shell.expect(0, HOSTILE + EARLY_REUSE + " mended").number("20 seeds passed, with (\\d+) faults"))
                .isGreaterThan(100);
    }

    @Test
    void inLockstepAFailureReplaysAndShrinks() {
        List<String> replays =
                Shell.expect(1, HOSTILE + " --lockstep" + EARLY_REUSE).replays();
        assertThat(replays).hasSize(2).last().asString().containsPattern("--faults [A-Z_]+:\\d+ ");
        replays.forEach(line -> assertThat(Shell.expect(1, line).err())
                .contains("SOURCE_CHANGED")
                .doesNotContain("diverged"));
        assertThat(Shell.expect(0, replays.getFirst() + " mended").err()).contains("the replay diverged");
    }

    @Test
    void inLockstepProgramsWithRandomSequenceNumbersGiveOneDigestForEachSeed() {
        String digests = Shell.expect(0, """
                for seed in 1 1 1 2 2 2; do
                  verbatim run --lockstep --faults hostile --seed $seed --report digest.json -- \
                    ibv_rc_pingpong -n 30 -s 70000 ::: ibv_rc_pingpong -n 30 -s 70000 127.0.0.1 >&2 || exit
                  grep -o '"digest":"[0-9a-f]*"' digest.json
                done | uniq -c""").out();
        assertThat(digests.lines()).hasSize(2).allMatch(line -> line.strip().startsWith("3 "));
    }

    @ParameterizedTest
    @CsvSource({
        "source_changed, SOURCE_CHANGED",
        "destination_changed, DESTINATION_CHANGED",
        "overlapping_destinations, OVERLAPPING_DESTINATIONS",
        "memory_released, MEMORY_RELEASED",
        "shared_queue_in_use, MEMORY_RELEASED",
        "unmapped, MEMORY_RELEASED",
        "send_queue_stuck, SEND_QUEUE_STUCK",
        "completion_overrun, COMPLETION_OVERRUN"
    })
    void aHazardFailsTheRunUnlessItIsWaived(String scenario, String hazard) {
        String line = "verbatim run --lockstep --hazards fail %s scenarios " + scenario;
        assertThat(Shell.expect(1, line.formatted("")).err()).contains(hazard + " on host0", "(scenarios), thread");
        Shell.expect(0, line.formatted("--waive " + hazard));
    }

    @Test
    void aWarningIsGivenOnceAndCounted() {
        Shell warned = Shell.expect(
                0, "verbatim run --seeds 3 --report r.json scenarios overlapping_destinations; cat r.json");
        assertThat(warned.err()).containsOnlyOnce("OVERLAPPING_DESTINATIONS");
        assertThat(warned.number("\"count\":(\\d+)")).isEqualTo(6);
        assertThat(Shell.expect(0, "verbatim run --hazards off scenarios overlapping_destinations")
                        .err())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "posted_receive_is_untouched",
                "shared_queue_goes_last",
                "equal_addresses_in_two_processes",
                "refusals",
                "events",
                "signal_ends_a_wait",
                "nothing_listens"
            })
    void aRightProgramPassesInSilence(String scenario) {
        assertThat(Shell.expect(0, "verbatim run --hazards fail scenarios " + scenario)
                        .err())
                .isEmpty();
    }

    @Test
    void thePeerOfAKilledProcessSeesWhatItWouldOnHardware() {
        assertThat(Shell.expect(137, "verbatim run --hazards fail scenarios victim ::: scenarios survivor")
                        .out())
                .isEqualTo(
                        "transport retry counter exceeded, RDMA_CM_EVENT_DISCONNECTED, RDMA_CM_EVENT_TIMEWAIT_EXIT\n");
    }

    @Test
    void aPostOnAnInheritedDeviceIsWarnedOf() {
        assertThat(Shell.expect(0, "verbatim run scenarios posts_after_fork").err())
                .contains("inherited by fork");
    }

    @Test
    void aTimeOutSaysWhatTheQueuesWaitForAndWhatNeverStarted() {
        assertThat(Shell.expect(124, "verbatim run --timeout 1s --wait-for 7000 -- scenarios no_receive ::: true")
                        .err())
                .contains("first SEND 7", "receive", "host1 had not been started; it waited for: 7000");
    }

    @Test
    void aLowLimitOnDescriptorsIsNamed() {
        assertThat(Shell.expect(2, "verbatim run -- sh -c 'ulimit -Sn 700; scenarios events'")
                        .err())
                .contains("ulimit -n 1024");
    }

    @Test
    void aFailureComesWithWhatTheDeviceKnows() {
        assertThat(Shell.expect(1, "verbatim run --profile strict ibv_rc_pingpong ::: ibv_rc_pingpong 127.0.0.1")
                        .err())
                .contains("ibv_modify_qp", "this port needs a global route");
    }
}
