package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FuzzerTest {
    private static final Fuzzer SEVEN_THEN_THREE = Fuzzer.of("digits", sim -> {
        List<Integer> digits = sim.workload(200, random -> random.nextInt(10));
        assertThat(digits.contains(7) && digits.lastIndexOf(3) > digits.indexOf(7))
                .isFalse();
    });

    private static final Scenario SCENARIO = new Scenario(
            "ünïcode <label>",
            new Schedule(-5, false),
            "Out of order",
            Faults.hostile().and(Fault.HOST_CRASH, 1L << 40),
            Set.of(0, 1, 5, 99_999));

    @Test
    void aFailureShrinksToTheStepsThatMatterAndItsTokenReplaysIt() {
        Outcome found = SEVEN_THEN_THREE.search(1, 1).orElseThrow();
        assertThat(found.steps()).containsExactly(7, 3);
        assertThat(found.scenario().faults()).isEqualTo(Faults.none());
        assertThat(found.scenario().schedule().jitter()).isFalse();
        assertThat(found.report()).contains("Workload, 2 of 200 steps", "Faults: none");
        assertThat(SEVEN_THEN_THREE
                        .replay(Scenario.fromToken(found.scenario().token()))
                        .report())
                .isEqualTo(found.report());
    }

    @Test
    void anExperimentThatKeepsStateIsToldSo() {
        AtomicInteger runs = new AtomicInteger();
        Fuzzer flaky =
                Fuzzer.of("flaky", _ -> assertThat(runs.getAndIncrement()).isPositive());
        assertThatThrownBy(() -> flaky.search(1, 1)).hasMessageContaining("took another course");
    }

    @Test
    void aTokenSurvivesQuotesAndLineBreaks() {
        String token = SCENARIO.token();
        assertThat(token).matches("[\\w-]+");
        assertThat(Scenario.fromToken(" '" + token.substring(0, 9) + "\r\n  " + token.substring(9) + "'\n"))
                .isEqualTo(SCENARIO);
    }

    @Test
    void everyChangedOrMissingCharacterIsNoticed() {
        String token = SCENARIO.token();
        for (int i = "vb-".length(); i < token.length(); i++) {
            String changed = token.substring(0, i) + (token.charAt(i) == 'A' ? 'B' : 'A') + token.substring(i + 1);
            for (String damaged : List.of(changed, token.substring(0, i))) {
                assertThatThrownBy(() -> Scenario.fromToken(damaged)).hasMessageContaining("damaged");
            }
        }
        assertThatThrownBy(() -> Scenario.fromToken("12345")).hasMessageContaining("not a replay token");
    }
}
