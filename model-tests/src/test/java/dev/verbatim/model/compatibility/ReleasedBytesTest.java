package dev.verbatim.model.compatibility;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.compatibility.Samples.Sample;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This build against the bytes that a release made. The README beside them says how. */
class ReleasedBytesTest {
    private static final Map<String, Sample> SAMPLES =
            Samples.all().stream().collect(Collectors.toMap(Sample::name, sample -> sample));

    static List<String[]> released() throws IOException {
        try (InputStream in = ReleasedBytesTest.class.getResourceAsStream("0.1.0.txt")) {
            return new String(in.readAllBytes(), US_ASCII)
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("released")
    void thisBuildMakesTheSameBytesAndReadsThemWhole(String name, String hex) {
        assertThat(SAMPLES).containsKey(name);
        Sample sample = SAMPLES.get(name);

        assertThat(sample.hex()).isEqualTo(hex);
        assertThat(HexFormat.of().formatHex(sample.reread().apply(HexFormat.of().parseHex(hex))))
                .isEqualTo(hex);
    }
}
