package dev.verbatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on the guest's two devices. A JVM is slow to start there, so this one plays a side wherever it can. */
@Tag("rxe")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class SoftRoceCommandsTest {
    private static final String LAUNCHER =
            Path.of("../verbatim").toAbsolutePath().normalize().toString();
    private static final String NATIVE = " --provider native";

    @TempDir
    Path folder;

    private Child start(String prefix, String commandLine) throws IOException {
        List<String> words = new ArrayList<>(List.of(Run.words(prefix)));
        words.add(LAUNCHER);
        words.addAll(List.of(Run.words(commandLine + NATIVE + " --json")));
        return Child.start(folder, Map.of(), words);
    }

    private static JsonObject verified(JsonObject result, long messages) {
        assertThat(result.get("provider").getAsString()).isEqualTo("native");
        assertThat(result.get("verified")).hasToString("true");
        assertThat(result.get("virtualTime")).hasToString("false");
        assertThat(result.get("messages").getAsLong()).isEqualTo(messages);
        return result;
    }

    @Test
    void devicesListsBoth() {
        assertThat(Run.of("devices" + NATIVE).succeeded().out())
                .contains("native: usable", "rxe0", "rxe1", "192.0.2.2");
    }

    @ParameterizedTest
    @CsvSource({"pingpong --count 100, 200", "stream --count 500, 500", "alltoall --ranks 3 --count 40, 240"})
    void smallMessagesUseTheRingAndArriveAsOnTheSimulator(String command, long messages) {
        JsonObject result = verified(Run.json(command + NATIVE), messages);
        assertThat(result.get("ringMessages").getAsLong()).isGreaterThan(messages / 2);
        assertThat(result.get("payloadHash"))
                .isEqualTo(Run.json(command + " --provider sim").get("payloadHash"));
    }

    @ParameterizedTest
    @CsvSource({"get, true", "get, false", "put, true", "put, false", "copy, true"})
    void everyRendezvousFormRunsOnTwoRailsOverTwoDevices(String mode, boolean windows) {
        JsonObject result = verified(
                Run.json("pingpong --size 200001 --count 3 --device rxe0,rxe1 --rails 2 --set rendezvous.mode=" + mode
                        + " --set rendezvous.windows=" + windows + NATIVE),
                6);
        assertThat(result.get(mode + "Messages").getAsLong()).isEqualTo(6);
        assertThat(result.get("rails").getAsInt()).isEqualTo(2);
        assertThat(result.get("devices")).hasToString("[\"rxe0:1\",\"rxe1:1\"]");
    }

    /** A link-local GID gives a rank no address to listen at. */
    @Test
    void aMeshFormsWithoutTheConnectionManager() {
        JsonObject result = verified(
                Run.json("alltoall --ranks 3 --count 10 --rails 2 --set verbatim.path.gid=fe80::/10" + NATIVE), 60);
        assertThat(result.get("rails").getAsInt()).isEqualTo(2);
    }

    @Test
    void twoProcessesMeetThroughListenAndConnect() throws Exception {
        Server server = new Server("pingpong");
        Run client = start("", "pingpong --count 100 --seed 5 --connect " + server.address())
                .finish();
        JsonObject served = verified(server.run.join().json(), 200);
        assertThat(verified(client.succeeded().json(), 200).get("digest")).isEqualTo(served.get("digest"));
        assertThat(served.get("seed").getAsLong()).isEqualTo(5);
    }

    @Test
    void anotherCommandIsTurnedAwayWithTheReason() throws Exception {
        Server server = new Server("pingpong");
        Run.of("stream --connect " + server.address() + NATIVE).failed(1, "rank 1 runs 'pingpong");
        server.run.join().failed(1, "rank 0 runs 'stream");
    }

    @ParameterizedTest
    @CsvSource({"stream, KILL, the peer died", "pingpong, STOP, did not answer"})
    void aLostPeerEndsTheRunWithTheCause(String command, String signal, String cause) throws Exception {
        Server server = new Server(command + " --set peer.timeout=10s --set timeout=2m");
        try (Child peer = start("", command + " --count 2000000000 --connect " + server.address())) {
            server.await("serving (.*)");
            Thread.sleep(Duration.ofSeconds(4));
            assertThat(server.run).as("the run is under way").isNotDone();
            String kill = "kill -" + signal + " " + peer.process().pid();
            assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
            Run lost = server.run.get(1, TimeUnit.MINUTES).failed(1, cause);
            assertThat(lost.json().get("verified")).hasToString("false");
        }
    }

    @Test
    void eachRankOfALauncherThatOffersOnlyADescriptorVerifiesTheJob() throws Exception {
        String hydra = "mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -iface lo -n 2";
        List<JsonObject> ranks = start(hydra, "alltoall")
                .finish()
                .succeeded()
                .out()
                .lines()
                .map(line -> verified(Run.parse(line), 200))
                .toList();
        assertThat(ranks).map(rank -> rank.get("rank").getAsInt()).containsExactlyInAnyOrder(0, 1);
        assertThat(ranks.get(0).get("digest")).isEqualTo(ranks.get(1).get("digest"));
    }

    /** A command that listens, in this JVM. */
    private static final class Server {
        private final StringWriter err = new StringWriter();
        final CompletableFuture<Run> run;

        Server(String command) {
            run = CompletableFuture.supplyAsync(
                    () -> Run.of(command + " --listen 192.0.2.1:0 --json" + NATIVE, err),
                    Thread.ofPlatform().daemon()::start);
        }

        String address() throws InterruptedException {
            return await("listening at (.*)");
        }

        String await(String line) throws InterruptedException {
            while (true) {
                Matcher said = Pattern.compile(line + "\n").matcher(err.toString());
                if (said.find()) {
                    return said.group(1);
                }
                assertThat(run).as(err.toString()).isNotDone();
                Thread.sleep(200);
            }
        }
    }
}
