package dev.verbatim.model.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** One of rdma-core's example programs, running beside the test. */
final class Program implements AutoCloseable {
    private final Path log;
    private final Process process;

    /** Starts a command whose words are separated by spaces. */
    Program(String command) throws IOException {
        log = Files.createTempFile("verbatim-interop", ".log");
        process = new ProcessBuilder(command.split(" ", -1))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Waits a little before another try at reaching the program, and fails if it has ended or time is up. */
    void awaitStartUp(Host host, long deadline) throws IOException {
        assertThat(process.isAlive() && host.nanoTime() < deadline)
                .as("still starting; its output: %s", Files.readString(log))
                .isTrue();
        host.sleep(Duration.ofMillis(100));
    }

    /** Waits for the program to end well, and returns what it printed. */
    String output() throws IOException, InterruptedException {
        boolean ended = process.waitFor(Rig.PATIENCE);
        String output = Files.readString(log);
        assertThat(ended).as("ended; its output: %s", output).isTrue();
        assertThat(process.exitValue())
                .as("exit status; its output: %s", output)
                .isZero();
        return output;
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }
}
