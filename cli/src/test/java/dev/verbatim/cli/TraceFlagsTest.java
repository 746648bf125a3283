package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceFlagsTest {
    @TempDir
    Path folder;

    @Test
    void pingpongSavesBothTracesOfTheSameRun() throws IOException {
        Path html = folder.resolve("run.html");
        Path pcap = folder.resolve("run.pcap");
        assertThat(Run.json("pingpong --count 3 --html " + html + " --pcap " + pcap))
                .isEqualTo(Run.json("pingpong --count 3"));
        assertThat(html).content().contains("verbatim pingpong, seed 1", "\"host0\"", "\"host1\"", "RC ACK");
        assertThat(Files.readAllBytes(pcap)).startsWith(0xA1, 0xB2, 0x3C, 0x4D).hasSizeGreaterThan(6 * 58);
    }

    @Test
    void aRunThatFailsSavesItsFailure() {
        Path html = folder.resolve("run.html");
        Run.of("pingpong --device absent --html " + html).failed(1, "absent");
        assertThat(html).content().containsPattern("absent.*\"failure\"]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--html", "--pcap"})
    void aTraceThatCannotBeSavedIsRefusedBeforeTheRun(String flag) {
        String command = "pingpong " + flag + " ";
        Run.of(command + folder.resolve("run") + " --provider native").failed(2, flag, "--provider sim");
        Run.of(command + folder.resolve("absent/run")).failed(2, flag, "folder does not exist");
        Run.of(command + folder.resolve("x".repeat(300))).failed(2, flag, "cannot be written");
        Run.of(command + folder).failed(2, flag, "is a folder");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void oneFileForBothIsRefusedAndLeftAsItWas() throws IOException {
        Path file = Files.writeString(folder.resolve("run"), "kept");
        Run.of("pingpong --html " + file + " --pcap " + folder.resolve("./run")).failed(2, "a file of its own");
        assertThat(file).hasContent("kept");
    }
}
