package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OneSidedCommandTest {
    @Test
    void aWindowFarLargerThanThePinLimitIsVerifiedWithinIt() {
        JsonObject result = Run.json("onesided --ranks 2 --window 256MiB --pin-limit 8MiB --count 1000");
        assertThat(result.get("verified")).hasToString("true");
        assertThat(result.get("counter").getAsLong()).isEqualTo(200);
        assertThat(result.get("hits").getAsLong()).isPositive();
        assertThat(result.get("moves").getAsLong())
                .isPositive()
                .isLessThanOrEqualTo(result.get("misses").getAsLong());
        assertThat(result.get("peakPinnedBytes").getAsLong()).isBetween(5L << 20, 8L << 20);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--kind pinned",
                "--kind HEAP --device sim0,sim1 --rails 4",
                "--shared off --profile out-of-order"
            })
    void aWindowThatIsPinnedWholeNeedsNoMoves(String flags) {
        JsonObject result = Run.json("onesided --ranks 3 --window 1MiB --count 100 " + flags);
        assertThat(result.get("counter").getAsLong()).isEqualTo(30);
        assertThat(result.get("moves").getAsLong()).isZero();
        assertThat(result.get("postedBytes").getAsLong()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"connectx-ib, 15", "connectx-roce, 15", "e810, 0", "broadcom, 15", "omnipath, 15", "portable, 0"})
    void everyAdapterVerifiesWhatItCan(String profile, long increments) {
        JsonObject result = Run.json("onesided --ranks 3 --window 1MiB --count 50 --profile " + profile);
        assertThat(result.get("verified").getAsBoolean()).isTrue();
        assertThat(result.get("locks").getAsBoolean()).isEqualTo(increments > 0);
        assertThat(result.get("counter").getAsLong()).isEqualTo(increments);
    }

    @Test
    void theSeedDecidesTheRun() {
        String command = "onesided --ranks 3 --window 4k --count 50 --seed ";
        assertThat(Run.json(command + 7)).isEqualTo(Run.json(command + 7));
        assertThat(Run.json(command + 7).get("digest"))
                .isNotEqualTo(Run.json(command + 8).get("digest"));
    }

    @Test
    void theTextShowsTheFirehoseFigures() {
        assertThat(Run.of("onesided --ranks 1 --window 64k --count 20")
                        .succeeded()
                        .out())
                .contains("hits", "misses", "moves", "peak pinned", "20 puts and gets, and 2 increments");
    }

    @ParameterizedTest
    @CsvSource({
        "--ranks 0, 2, --ranks",
        "--window 100, 2, --window",
        "--pin-limit 0, 2, --pin-limit",
        "--kind hose, 2, firehose",
        "--kind pinned --shared on, 2, --kind heap",
        "--rails 9, 2, --rails",
        "--pin-limit 64k, 1, raise the limit",
        "--pin-limit 700k, 1, one region",
        "--kind pinned --pin-limit 8MiB, 1, wholly pinned window"
    })
    void whatCannotWorkIsRefusedWithTheCause(String flags, int status, String cause) {
        Run.of("onesided " + flags).failed(status, cause);
    }
}
