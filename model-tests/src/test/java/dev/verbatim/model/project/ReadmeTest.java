package dev.verbatim.model.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    @Test
    void theProgramCompilesAndRunsOnTheSimulatorWithNoFlagAndSaysOnlyWhereItRuns(@TempDir Path folder)
            throws Exception {
        Matcher program = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve("README.md")));
        assertThat(program.find()).isTrue();
        Path source = Files.writeString(folder.resolve("Hello.java"), program.group(1));
        Path output = folder.resolve("output");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.util.logging.SimpleFormatter.format=%4$s %5$s%n",
                        "-cp",
                        ROOT.resolve("verbs-spi/target/classes")
                                + File.pathSeparator
                                + ROOT.resolve("verbs-sim/target/classes"),
                        source.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(Files.readAllLines(output))
                    .satisfiesExactly(
                            warning -> assertThat(warning).startsWith("WARNING Verbatim runs on a simulator"),
                            line -> assertThat(line).isEqualTo("hello from sim"));
            assertThat(jvm.exitValue()).isZero();
        } finally {
            jvm.destroyForcibly();
        }
    }
}
