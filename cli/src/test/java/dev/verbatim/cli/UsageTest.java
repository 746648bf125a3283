package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pingpang                                    | pingpang   | pingpong
            pingpong --sise 4                           | --sise     | --size
            pingpong extra                              | extra      | --help
            pingpong @file                              | @file      | --help
            pingpong --size                             | --size     | Missing
            pingpong --size huge                        | --size     | 4 KiB
            pingpong --size -1                          | --size     | -1
            pingpong --size 0.3                         | --size     | 0.3
            pingpong --size 99999999999999999999        | --size     | too large
            pingpong --size 2GiB                        | --size     | message.max
            pingpong --size 1.1M                        | --size     | not a whole number of bytes
            pingpong --size 1000T --set message.max=1e16 | --size    | would fit
            stream --size 1000T --set message.max=1e16  | --size     | would fit
            alltoall --size 1000T --set message.max=1e16 | --size    | would fit
            onesided --window 1000T                     | --window   | would fit
            stream --set MAX_CHANNELS=9                 | --set      | channels.max?
            stream --set mtu=1k                         | --set      | path.mtu?
            stream --set path.gid=192.0.2/24            | --set      | four parts
            pingpong --count 0                          | --count    | 1 or more
            pingpong --count 3000000000                 | --count    | 3000000000
            pingpong --seed abc                         | --seed     | abc
            pingpong --seed 0x10000000000000000         | --seed     | 64 bits
            pingpong --provider tcp                     | --provider | sim or native
            pingpong --device sim0:x                    | --device   | NAME:PORT
            pingpong --device ~                         | --device   | blank
            pingpong --device sim0,sim0                 | --device   | repeats
            pingpong --profile fast                     | --profile  | infiniband
            pingpong --profile strict --provider native | --profile  | --provider sim
            stream --rails 0                            | --rails    | 1 or more
            stream --rails 9                            | --rails    | 8
            stream --rails 3 --device sim0,sim1         | --rails    | multiple
            stream --set ring.slot=4                    | --set      | ring.slots
            stream --set ring.slots=lots                | --set      | lots
            stream --set ring.slots                     | --set      | ring.slots
            stream --wait soon                          | --wait     | 30s
            stream --wait 0                             | --wait     | longer than 0
            stream --listen *:7471                      | --listen   | --provider native
            stream --connect 192.0.2.1                  | --connect  | ADDRESS:PORT
            stream --connect 192.0.2.1:70000            | --connect  | 65535
            stream --listen *:1 --connect 192.0.2.1:1   | --listen   | --connect
            alltoall --ranks 1                          | --ranks    | from 2
            alltoall --ranks 5000                       | --ranks    | 4097
            alltoall --listen *:7471                    | --listen   | Unknown
            conformance --filter nothing-of-the-kind    | --filter   | no case
            conformance --device sim0,sim1              | --device   | one
            """)
    void aBadFlagOrValueIsNamed(String commandLine, String flag, String hint) {
        assertThat(Run.of(commandLine).failed(2, flag, hint).out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"pingpong", "stream", "alltoall", "devices", "conformance"})
    void everyCommandIsListedAndHasHelp(String command) {
        assertThat(Run.of("--help").succeeded().out()).contains(command);
        assertThat(Run.of(command + " --help").succeeded().out())
                .contains("verbatim " + command, "--json", "out-of-order");
    }

    @Test
    void noCommandShowsTheUsage() {
        Run run = Run.of("");
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("pingpong");
    }

    @Test
    void theVersionIsOneLine() {
        assertThat(Run.of("--version").succeeded().out())
                .startsWith("verbatim ")
                .hasLineCount(1);
    }

    @Test
    void flagsTakeTheSpellingsOfTheEnvironmentAndMayBeRepeated() {
        assertThat(Run.json(
                                "pingpong --count 1 --device sim0 --device sim1 --set PATH_MTU=1k --set fastpath.ring-slots=4")
                        .get("devices"))
                .hasToString("[\"sim0:1\",\"sim1:1\"]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "devices", "pingpong --count 1 --json", "fuzz --target pool --seeds 1"})
    void aReportThatCannotBeWrittenIsAFailure(String commandLine) {
        PrintWriter closed = new PrintWriter(new StringWriter());
        closed.close();
        StringWriter err = new StringWriter();
        int status = Main.run(closed, new PrintWriter(err), Run.words(commandLine));
        new Run(status, "", err.toString()).failed(1, "could not be written");
    }
}
