package dev.verbatim.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Report;
import dev.verbatim.model.conformance.CaseResult;
import dev.verbatim.model.conformance.Source;
import dev.verbatim.model.conformance.Tally;
import dev.verbatim.model.conformance.Verdict;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ConformanceCommandTest {
    private static final CaseResult RESULT =
            new CaseResult("rc/example", Source.MANUAL_PAGE, Verdict.FAILED, List.of(), "saw \"x\"");

    private final StringWriter output = new StringWriter();

    @Test
    void aFailedCaseFailsTheCommandAfterItIsReported() {
        Report report = new Report();
        assertThatThrownBy(() -> ConformanceCommand.summarize(new Tally(4, 3, 2, 1), List.of(RESULT), report))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("1 of 10 cases failed");
        assertThat(report.toJson())
                .contains("\"passed\":4,\"deviations\":3,\"unsupported\":2,\"failed\":1", "saw \\\"x\\\"");
    }

    @Test
    void deviationsAndMissingFeaturesAreNoFailure() {
        Report report = new Report();
        ConformanceCommand.summarize(new Tally(4, 3, 2, 0), List.of(), report);
        assertThat(report.toText()).contains("9: 4 passed, 3 known deviations, 2 unsupported, 0 failed");
    }

    @Test
    void theReleaseOfRdmaCoreIsReadFromTheLoadedLibrary(@TempDir Path directory) throws IOException {
        Path mappings = directory.resolve("maps");
        assertThat(ConformanceCommand.rdmaCoreVersion(mappings)).isEmpty();
        Files.writeString(mappings, "7f00-7f10 r-xp 0 08:01 7 /usr/lib/librdmacm.so.1.3.43.0\n");
        assertThat(ConformanceCommand.rdmaCoreVersion(mappings)).isEmpty();
        Files.writeString(mappings, "7f00-7f10 r-xp 0 08:01 7 /usr/lib/libibverbs.so.1.14.44.0\n");
        assertThat(ConformanceCommand.rdmaCoreVersion(mappings)).contains("44.0");
    }

    @Test
    void theReportHasTheSystemTheDeviceAndEachCase(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("report.json");
        assertThat(run("--profile", "e810", "--filter", "post_recv_in_init", "--report", file.toString()))
                .isZero();
        JsonObject report = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
        assertThat(report.keySet())
                .contains("version", "jdk", "system", "completionVectors", "pageBytes")
                .doesNotContain("error", "rdmaCore");
        assertThat(report.getAsJsonObject("deviceInfo").get("vendorId").getAsInt())
                .isEqualTo(0x8086);
        assertThat(report.get("transports").toString()).isEqualTo("[\"RC\",\"UD\"]");
        assertThat(report.getAsJsonArray("cases"))
                .extracting(each -> each.getAsJsonObject().get("verdict").getAsString())
                .containsExactly("known deviation", "unsupported", "passed");
    }

    @Test
    void aRunThatCannotStartIsReportedToo(@TempDir Path directory) {
        Path file = directory.resolve("report.json");
        assertThat(run("--device", "absent", "--report", file.toString())).isOne();
        assertThat(file).content().contains("\"error\":", "absent", "\"jdk\":");
    }

    @Test
    void aReportThatCannotBeWrittenFailsBeforeAnyCase(@TempDir Path directory) {
        assertThat(run("--report", directory.resolve("missing/report.json").toString()))
                .isOne();
        assertThat(output.toString())
                .contains("cannot write the report", "missing")
                .doesNotContain("passed");
    }

    private int run(String... arguments) {
        PrintWriter writer = new PrintWriter(output);
        return new CommandLine(new ConformanceCommand())
                .setOut(writer)
                .setErr(writer)
                .execute(arguments);
    }
}
