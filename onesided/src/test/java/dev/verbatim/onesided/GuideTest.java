package dev.verbatim.onesided;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuideTest {
    @Test
    void theGuidesProgramPrintsWhatTheGuideSays(@TempDir Path folder) throws Exception {
        Matcher example = Pattern.compile("```java\\R(.*?)```.*?```text\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/onesided.md")));
        assertThat(example.find()).isTrue();
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Files.writeString(folder.resolve("Tickets.java"), example.group(1))
                                .toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
        try {
            assertThat(jvm.waitFor(Duration.ofMinutes(2))).isTrue();
            assertThat(folder.resolve("output")).hasContent(example.group(2));
            assertThat(jvm.exitValue()).isZero();
        } finally {
            jvm.destroyForcibly();
        }
    }
}
