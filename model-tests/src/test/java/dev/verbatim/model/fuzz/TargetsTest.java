package dev.verbatim.model.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TargetsTest {
    @ParameterizedTest
    @CsvSource({"VERBS, 200", "POOL, 200", "CHANNEL, 120", "ONESIDED, 60"})
    void theFirstSeedsPassAndReachMostRarePaths(Target target, int seeds) {
        Campaign campaign = new Campaign(List.of(target), 2);

        Survey survey = campaign.run(
                LongStream.rangeClosed(1, seeds), soFar -> soFar.failures().isEmpty());

        assertThat(campaign.shrink(survey).stream()
                        .map(Finding::shrunk)
                        .map(shrunk -> shrunk.report() + "./verbatim replay "
                                + shrunk.scenario().token()))
                .isEmpty();
        assertThat(survey.seeds()).isEqualTo(seeds);
        assertThat(survey.faults()).isGreaterThan(seeds);
        List<String> own = survey.paths().keySet().stream()
                .filter(path -> path.startsWith(target.label() + ":"))
                .toList();
        assertThat(own.stream().filter(survey.neverReached()::contains)).hasSizeLessThan(Math.ceilDiv(own.size(), 4));
    }

    @ParameterizedTest
    @EnumSource
    void aReplayTakesTheCourseOfTheRun(Target target) {
        Outcome run = target.run(7);

        Outcome replay = target.replay(Scenario.fromToken(run.scenario().token()));

        assertThat(replay.digest())
                .isEqualTo(run.digest())
                .isNotEqualTo(target.run(8).digest());
        assertThat(replay.trace().size()).isPositive();
    }
}
