package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficCommandsTest {
    private static long number(JsonObject result, String key) {
        assertThat(result.getAsJsonPrimitive(key).isNumber()).as(key).isTrue();
        return result.get(key).getAsLong();
    }

    private static JsonObject verified(String commandLine, long messages) {
        JsonObject result = Run.json(commandLine);
        assertThat(result.get("verified")).hasToString("true");
        assertThat(number(result, "messages")).isEqualTo(messages);
        assertThat(Stream.of("ring", "send", "get", "put", "copy")
                        .mapToLong(path -> number(result, path + "Messages"))
                        .sum())
                .as("every message took one path")
                .isEqualTo(messages);
        return result;
    }

    @Test
    void pingpongDefaultsToTheSimulatorAndSaysThatItsTimeIsVirtual() {
        assertThat(Run.of("pingpong").succeeded().out())
                .containsPattern("provider +sim")
                .contains("2000 of 64 B in 1000 round trips, every byte verified", "no prediction of speed")
                .containsPattern("by path +ring \\d+, send/receive \\d+")
                .containsPattern("p50 .*p99 .*\\(virtual\\)")
                .containsPattern("digest +[0-9a-f]{16}");
    }

    @Test
    void pingpongMovesFromSendsToTheRing() {
        JsonObject result = verified("pingpong --count 200", 400);
        assertThat(result.get("provider").getAsString()).isEqualTo("sim");
        assertThat(number(result, "ringMessages")).isGreaterThan(350);
        assertThat(number(result, "sendMessages")).isPositive();
        assertThat(result.get("virtualTime")).hasToString("true");
        assertThat(result.getAsJsonObject("roundTripNanos").asMap().values().stream()
                        .map(each -> each.getAsLong())
                        .toList())
                .hasSize(6)
                .isSorted()
                .allMatch(nanos -> nanos > 0);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "1, 1",
        "4096, 4096",
        "4k, 4096",
        "4KiB, 4096",
        "4~KB, 4096",
        "4kib, 4096",
        "1.5K, 1536",
        "12289, 12289",
        "1M, 1048576"
    })
    void sizesAreTakenAsPeopleWriteThem(String text, long bytes) {
        assertThat(number(verified("pingpong --count 3 --size " + text, 6), "size"))
                .isEqualTo(bytes);
    }

    @Test
    void theDefaultCountShrinksAsMessagesGrow() {
        assertThat(number(verified("pingpong --size 64MiB", 2), "count")).isOne();
    }

    @ParameterizedTest
    @CsvSource({"pingpong, 6", "stream, 3", "alltoall --ranks 3, 18"})
    void largeMessagesTakeTheChosenRendezvousOverTwoDevices(String command, long messages) {
        for (String mode : List.of("get", "put", "copy")) {
            JsonObject result = verified(
                    command + " --count 3 --size 100001 --device sim0,sim1:1 --rails 4 --set rendezvous.mode=" + mode,
                    messages);
            assertThat(number(result, mode + "Messages")).isEqualTo(messages);
            assertThat(number(result, "rails")).isEqualTo(4);
            assertThat(result.get("devices")).hasToString("[\"sim0:1\",\"sim1:1\"]");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"strict", "infiniband", "roce-gid-gaps", "out-of-order"})
    void everyProfileRuns(String profile) {
        assertThat(verified("pingpong --count 30 --size 3k --profile " + profile, 60)
                        .get("profile")
                        .getAsString())
                .isEqualTo(profile);
    }

    @Test
    void aStreamOfSmallMessagesKeepsUsingTheRing() {
        JsonObject result = verified("stream", 10_000);
        assertThat(number(result, "ringMessages")).isGreaterThan(9_000);
        assertThat(number(result, "bytesPerSecond")).isPositive();
        assertThat(Run.of("stream --count 5").out())
                .containsPattern("bandwidth .*\\(virtual\\)\n.*rate .*\\(virtual\\)");
    }

    @ParameterizedTest
    @CsvSource({"2, 0", "5, 64", "16, 5k"})
    void allToAllReachesEveryPair(int ranks, String size) {
        JsonObject result =
                verified("alltoall --count 15 --ranks " + ranks + " --size " + size, 15L * ranks * (ranks - 1));
        assertThat(number(result, "ranks")).isEqualTo(ranks);
    }

    @ParameterizedTest
    @CsvSource({
        "pingpong, 64, 80",
        "stream, 64, 40",
        "alltoall, 64, 480",
        "pingpong, 20k, 80",
        "stream, 20k, 40",
        "alltoall, 20k, 480"
    })
    void theSmallestWindowsStillMakeProgress(String command, String size, long messages) {
        verified(
                command + " --count 40 --size " + size
                        + " --set receive.window=1 --set send.backlog=1 --set send.pending=1 --set ring.slots=1 --set rendezvous.landing=0",
                messages);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pingpong", "pingpong --size 0", "stream", "alltoall"})
    void theSeedAloneDecidesTheDigest(String command) {
        List<String> digests = Stream.of("7", "0x7", "8", "-7")
                .map(seed -> Run.json(command + " --count 20 --seed " + seed)
                        .get("digest")
                        .getAsString())
                .toList();
        assertThat(digests.get(0)).isEqualTo(digests.get(1));
        assertThat(digests.subList(1, 4)).doesNotHaveDuplicates();
    }

    @Test
    void theDigestCoversTheSimulationAsWellAsThePayloads() {
        JsonObject strict = Run.json("pingpong --count 20");
        JsonObject other = Run.json("pingpong --count 20 --profile infiniband");
        assertThat(strict.get("payloadHash")).isEqualTo(other.get("payloadHash"));
        assertThat(strict.get("digest")).isNotEqualTo(other.get("digest"));
    }

    @Test
    void aFailureIsStillJsonAndIsNotVerified() {
        String name = "a\"b\\c<é";
        JsonObject result = Run.of("pingpong --json --device " + name)
                .failed(1, name, "sim0")
                .json();
        assertThat(result.get("verified")).hasToString("false");
        assertThat(result.get("error").getAsString()).contains(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pingpong", "stream", "alltoall", "conformance", "devices"})
    void theNativeProviderWithoutItsDeviceFailsWithTheReason(String command) {
        Run.of(command + " --provider native --device absent0").failed(1, "provider native is not usable: ");
    }
}
