package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.testsupport.Log;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Tokens that an earlier release printed. */
class ReleasedTokensTest {
    private static Scenario open(String name) throws IOException {
        Properties tokens = new Properties();
        try (InputStream in =
                ReleasedTokensTest.class.getResourceAsStream("/released/tokens-0.1.0-SNAPSHOT.properties")) {
            tokens.load(in);
        }
        try (Log log = new Log()) {
            Scenario scenario = Scenario.fromToken(tokens.getProperty(name));
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .contains("from Verbatim 0.1.0-SNAPSHOT and this is " + Token.RELEASE, "another course");
            return scenario;
        }
    }

    @Test
    void oneGivesItsLabelSeedProfileAndFaults() throws IOException {
        Fault[] newer = {Fault.LATE_VISIBILITY, Fault.TORN_READ, Fault.SPLIT_ATOMIC};
        Fuzzer fuzzer = Fuzzer.of("EchoTest.survivesLoss", _ -> {})
                .faults(Faults.hostile().without(newer));

        assertThat(open("seed")).isEqualTo(fuzzer.profiles("roce-gid-gaps").scenario(42));
        assertThat(open("scripted"))
                .isEqualTo(fuzzer.profiles("out-of-order")
                        .faults(Faults.destructive()
                                .without(newer)
                                .and(Fault.SETUP_FAILURE, 3)
                                .and(Fault.PACKET_LOSS, 1L << 40))
                        .scenario(-7));
    }

    @Test
    void aShrunkOneRunsTheSameSteps() throws IOException {
        Outcome outcome = Fuzzer.of("digits", sim -> sim.workload(200, random -> random.nextInt(10)))
                .replay(open("shrunk"));

        assertThat(outcome.steps()).containsExactly(7, 3);
        assertThat(outcome.scenario().schedule()).isEqualTo(new Schedule(1, false));
    }

    @Test
    void oneOfThisReleaseOpensWithoutAWarning() {
        Scenario scenario = Fuzzer.of("new", _ -> {})
                .faults(Faults.randomly(Fault.values()))
                .scenario(1);
        try (Log log = new Log()) {
            assertThat(Scenario.fromToken(scenario.token())).isEqualTo(scenario);
            assertThat(log.lines()).isEmpty();
        }
    }
}
