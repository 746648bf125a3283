package dev.verbatim.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Report;
import dev.verbatim.model.conformance.CaseResult;
import dev.verbatim.model.conformance.Source;
import dev.verbatim.model.conformance.Tally;
import dev.verbatim.model.conformance.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConformanceCommandTest {
    private static final CaseResult RESULT =
            new CaseResult("rc/example", Source.MANUAL_PAGE, Verdict.FAILED, List.of(), "saw \"x\"");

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
}
