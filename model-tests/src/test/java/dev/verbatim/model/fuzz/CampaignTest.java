package dev.verbatim.model.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.profile.DeviceProfile;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CampaignTest {
    @Test
    void theNumberOfThreadsChangesNoResult() {
        Survey alone = stoppedAtTwelve(1);
        Survey together = stoppedAtTwelve(5);

        assertThat(together.seeds()).isEqualTo(alone.seeds()).isEqualTo(12);
        assertThat(together.digest()).isEqualTo(alone.digest());
        assertThat(together.paths()).isEqualTo(alone.paths());
    }

    @Test
    void everyTargetMeetsEveryProfileInEveryShard() {
        Campaign campaign = new Campaign(List.of(Target.values()), 1);

        assertThat(Shard.WHOLE
                        .of(1, 600)
                        .mapToObj(seed -> campaign.targetOf(seed)
                                + Target.POOL.scenario(seed).profileName())
                        .distinct())
                .hasSize(Target.values().length * DeviceProfile.all().size());
        assertThat(new Shard(1, 4).of(1, 64).mapToObj(campaign::targetOf)).contains(Target.values());
    }

    @ParameterizedTest
    @CsvSource({"1, 10, 3", "-7, 20, 4", "5, 2, 8", "0, 1, 1"})
    void shardsShareOutEverySeedOnceHoweverTheyAreNumbered(long first, long seeds, int count) {
        for (int base = 0; base <= 1; base++) {
            assertThat(IntStream.range(base, base + count)
                            .boxed()
                            .flatMapToLong(index -> new Shard(index, count).of(first, seeds))
                            .sorted())
                    .containsExactlyElementsOf(
                            LongStream.range(first, first + seeds).boxed().toList());
        }
    }

    @Test
    void anEndlessRangeCanBeSharded() {
        assertThat(Shard.parse(" 2 of 3").of(1, Long.MAX_VALUE).limit(3)).containsExactly(2L, 5L, 8L);
    }

    private static Survey stoppedAtTwelve(int threads) {
        return new Campaign(List.of(Target.values()), threads)
                .run(LongStream.range(1, 20), soFar -> soFar.seeds() < 12);
    }
}
