package dev.verbatim.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"0, 0 B, 0 ns", "100, 100 B, 100 ns", "1536, 1.5 KiB, 1.54 us", "1e10, 9.31 GiB, 10 s"})
    void quantitiesTakeTheLargestUnitThatFits(double value, String size, String time) {
        assertThat(Units.bytes(value)).isEqualTo(size);
        assertThat(Units.nanos(value)).isEqualTo(time);
    }
}
