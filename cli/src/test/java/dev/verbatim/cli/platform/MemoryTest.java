package dev.verbatim.cli.platform;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.cli.report.Misuse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryTest {
    private static final Memory MACHINE = new Memory(400 << 20, 40 << 20);

    /** A rank takes its size, and 1 MiB on the heap. */
    private static Memory estimate(int ranks, long size) {
        return new Memory(ranks * (size + 1048576.0), ranks * 1048576.0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            4   | 1024 | 4 GiB of memory, but 400 MiB | ; --size 74MiB would fit
            8   | 99   | 800 MiB of memory            | ; --size 36MiB or --ranks 3 would fit
            100 | 0    | -Xmx                         | ; --ranks 30 would fit
            100 | 1024 | are available                | ; --ranks 30 --size 0 would fit
            """)
    void aRefusalSaysWhatWouldFit(int ranks, long mebibytes, String lack, String cure) {
        assertThatThrownBy(() -> require(ranks, mebibytes << 20))
                .isInstanceOf(Misuse.class)
                .hasMessageContaining(lack)
                .hasMessageEndingWith(cure);
    }

    @Test
    void aRunThatJustFitsIsNotRefused() {
        assertThatCode(() -> require(40, 9 << 20)).doesNotThrowAnyException();
    }

    private static void require(int ranks, long size) {
        MACHINE.require(MemoryTest::estimate, new Memory.Flag("--ranks", ranks, 2), new Memory.Flag("--size", size, 0));
    }
}
