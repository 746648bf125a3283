package dev.verbatim.fastpath.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1,000,000 | 1000000
            1 000     | 1000
            1e6       | 1000000
            2.5E3     | 2500
            0x68      | 104
            010       | 10
            "16"      | 16
            -3        | -3
            """)
    void countsAreReadAsMeant(String text, int count) {
        assertThat(Spellings.count(text)).isEqualTo(count);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            4,096      | 4096
            0x1000     | 4096
            0x1b       | 27
            4096 bytes | 4096
            .5M        | 524288
            1e3        | 1000
            '4 KiB'    | 4096
            4\u00a0KiB | 4096
            """)
    void sizesAreReadAsMeant(String text, long bytes) {
        assertThat(Spellings.bytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1m30s      | PT90S
            1 h 30 min | PT90M
            2 Minutes  | PT2M
            1d         | PT24H
            PT0.5S     | PT0.5S
            500\u00b5s | PT0.0005S
            500\u03bcs | PT0.0005S
            5 msecs    | PT0.005S
            """)
    void timesAreReadAsMeant(String text, Duration time) {
        assertThat(Spellings.duration(text)).isEqualTo(time);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size  | 1.1M       | not a whole number of bytes
            size  | 1,5M       | not a size
            size  | 1,500k     | not a size
            size  | 4.000      | not a size
            size  | 9999999999T | too large
            count | 1.000      | not a whole number
            count | 1,5        | not a whole number
            count | 1.25e1     | not a whole number
            count | 3000000000 | too large
            time  | 0.5ns      | not a whole number of nanoseconds
            time  | 30         | not a time
            time  | 1m30       | not a time
            time  | 1 month    | not a time
            time  | 999999d    | too large
            """)
    void aRefusalGivesTheTrueReason(String kind, String text, String reason) {
        Map<String, Function<String, ?>> parsers =
                Map.of("size", Spellings::bytes, "count", Spellings::count, "time", Spellings::duration);
        assertThatThrownBy(() -> assertThat(parsers.get(kind).apply(text)).isNull())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(text, reason);
    }
}
