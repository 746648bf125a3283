package dev.verbatim.sim.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Verbs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FreeSettingsTest {
    @ParameterizedTest
    @CsvSource({"08, 8", "010, 10", "0xFFFFFFFFFFFFFFFF, -1", "18446744073709551615, -1", "-0x10, -16", "1_000, 1000"})
    void aSeedIsReadAsOnTheCommandLine(String text, long seed) {
        assertThat(withSeed(text).seed()).isEqualTo(seed);
    }

    @ParameterizedTest
    @CsvSource({"0x10000000000000000, 64 bits", "seven, whole number"})
    void aBadSeedIsRefusedForTheTrueReason(String text, String reason) {
        assertThatThrownBy(() -> withSeed(text)).hasMessageContainingAll("verbatim.sim.seed", reason);
    }

    @Test
    void anAddressThatLacksAPartIsRefused() {
        try (Host host = Verbs.open(HostOptions.defaults().provider("sim"))) {
            assertThatThrownBy(() -> host.resolve("192.0.2:7471")).hasMessageContaining("four parts");
        }
    }

    private static FreeSettings withSeed(String text) {
        return FreeSettings.of(HostOptions.defaults().setting("verbatim.sim.seed", text));
    }
}
