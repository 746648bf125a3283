package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("rxe")
class OneSidedProcessesTest {
    private static final String HYDRA =
            "mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -iface lo -pmi-port -n 2 ";
    private static final int COUNT = 60;

    /** More than the atomics of the lock come to, and far less than the puts and gets. */
    private static final long ONLY_ATOMICS_BYTES = 8_000;

    @TempDir
    Path folder;

    @Test
    void twoProcessesShareTheirHeapsWhenThatIsOn() throws Exception {
        for (JsonObject rank : launch("on")) {
            assertThat(rank.get("sharedPeers").getAsInt()).isEqualTo(2);
            assertThat(rank.get("postedBytes").getAsLong()).isBetween(1L, ONLY_ATOMICS_BYTES);
        }
    }

    @Test
    void twoProcessesGoThroughTheDeviceWhenItIsOff() throws Exception {
        for (JsonObject rank : launch("off")) {
            assertThat(rank.get("sharedPeers").getAsInt()).isZero();
            assertThat(rank.get("postedBytes").getAsLong()).isGreaterThan(10 * ONLY_ATOMICS_BYTES);
        }
    }

    private List<JsonObject> launch(String shared) throws Exception {
        List<String> words = new ArrayList<>(List.of(Run.words(HYDRA)));
        words.addAll(Child.command(
                "-XX:+UseSerialGC",
                "onesided --provider native --json --window 1MiB --pin-limit 4MiB --timeout 2m --count " + COUNT
                        + " --shared " + shared));
        List<JsonObject> ranks = Child.start(folder, Map.of(), words)
                .finish()
                .succeeded()
                .out()
                .lines()
                .map(Run::parse)
                .toList();
        assertThat(ranks).map(rank -> rank.get("rank").getAsInt()).containsExactlyInAnyOrder(0, 1);
        assertThat(ranks).allMatch(rank -> rank.get("counter").getAsInt() == 2 * COUNT / 10);
        try (Stream<Path> files = Files.list(Path.of("/dev/shm"))) {
            assertThat(files).noneMatch(file -> file.toString().contains("verbatim-heap"));
        }
        return ranks;
    }
}
