package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.verbatim.cli.mutant.Mutant;
import dev.verbatim.model.fuzz.Target;
import dev.verbatim.sim.Fuzzer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FuzzCommandsTest {
    private static final Path ROOT = Path.of("..");

    @Test
    void allTargetsShareTheSeedsAndProgressGoesToStandardError() {
        Run run = Run.of("fuzz --seeds 8 --seed 0 --json");

        assertThat(run.status()).isZero();
        assertThat(run.err()).contains("fuzz: 8 seeds in");
        assertThat(run.json().get("seeds").getAsInt()).isEqualTo(8);
        assertThat(run.json().get("failures").getAsInt()).isZero();
        assertThat(run.json().get("targets").toString())
                .isEqualTo("{\"verbs\":2,\"pool\":2,\"channel\":2,\"onesided\":2}");
    }

    @Test
    void aShardRunsItsPartAndNamesThePathsThatItMissed() {
        assertThat(Run.of("fuzz --target VERBS --seeds 5 --shard 2/2").out())
                .contains("2, verbs 2", "never reached: verbs: ");
    }

    @Test
    void aDurationEndsTheRun() {
        assertThat(Run.of("fuzz --target pool --duration 50~ms --json")
                        .json()
                        .get("seeds")
                        .getAsInt())
                .isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "fuzz --target ring, --target",
        "fuzz --seeds 0, --seeds",
        "fuzz --duration soon, --duration",
        "fuzz --seeds 5 --duration 1s, not both",
        "fuzz --shard 3/2, no part 3 of 2",
        "fuzz --shard 1/0, --shard",
        "fuzz --shard half, such as 2/8",
        "replay, TOKEN",
        "replay 42, not a replay token"
    })
    void aBadFlagIsNamed(String commandLine, String reason) {
        Run.of(commandLine).failed(2, reason);
    }

    @Test
    void aDamagedOrForeignTokenIsRefused() {
        String token = Target.POOL.scenario(1).token();

        Run.of("replay " + token.substring(0, token.length() - 3)).failed(2, "damaged");
        Run.of("replay " + Fuzzer.of("echo", _ -> {}).scenario(1).token()).failed(2, "the test 'echo'");
    }

    @ParameterizedTest
    @CsvSource({
        // Made by commit caedbb7.
        "verbs, vb-AA4wLjEuMC1TTkFQU0hPVAAFdmVyYnMFAQAKaW5maW5pYmFuZMABAOu92AQ",
        "pool, vb-AA4wLjEuMC1TTkFQU0hPVAAEcG9vbAUBAAppbmZpbmliYW5k_wEAk2kRFA",
        "channel, vb-AA4wLjEuMC1TTkFQU0hPVAAHY2hhbm5lbAUBAAppbmZpbmliYW5k_wEAOFI7Mw",
        "onesided, vb-AA4wLjEuMC1TTkFQU0hPVAAIb25lc2lkZWQFAQAKaW5maW5pYmFuZP8BAPxcZc0"
    })
    void aTokenOfTheFirstReleaseStillRuns(String target, String token) {
        JsonObject replay = Run.of("replay --json " + token).succeeded().json();

        assertThat(replay.get("target").getAsString()).isEqualTo(target);
        assertThat(replay.get("seed").getAsLong()).isEqualTo(5);
    }

    @Test
    void aReplaySavesItsTraceOrRefusesTheFile(@TempDir Path folder) {
        String replay = "replay " + Target.POOL.scenario(1).token();

        Run.of(replay + " --html " + folder.resolve("run.html") + " --pcap " + folder.resolve("run.pcap"))
                .succeeded();

        assertThat(folder.resolve("run.html")).content().contains("Target pool, seed 1");
        assertThat(folder.resolve("run.pcap")).isNotEmptyFile();
        Run.of(replay + " --html " + folder).failed(2, "--html");
    }

    @Test
    void aFailureIsShrunkAndReplaysInAFreshJvm(@TempDir Path folder) throws Exception {
        String planted = Mutant.all(ROOT).stream()
                .filter(mutant -> mutant.name().endsWith("key-across-checkpoint"))
                .findFirst()
                .orElseThrow()
                .plant(ROOT, folder);

        Run fuzz = runWith(planted, folder, "fuzz --target pool --max-failures 1 --json");
        JsonObject found = fuzz.json().getAsJsonArray("findings").get(0).getAsJsonObject();
        String replayLine = "replay --json " + found.get("token").getAsString();
        Run replay = runWith(planted, folder, replayLine);

        assertThat(List.of(fuzz.status(), replay.status())).containsOnly(1);
        assertThat(found.getAsJsonArray("steps")).hasSizeBetween(1, 20);
        for (String key : List.of("digest", "summary", "steps", "faults")) {
            assertThat(replay.json().get(key)).as(key).isEqualTo(found.get(key));
        }
        assertThat(Run.of(replayLine).succeeded().json().get("failed").getAsBoolean())
                .isFalse();
    }

    private static Run runWith(String classPath, Path folder, String commandLine) throws Exception {
        List<String> command = new ArrayList<>(Child.command("", commandLine));
        command.set(command.indexOf("-cp") + 1, classPath);
        return Child.start(folder, Map.of(), command).finish();
    }
}
