package dev.verbatim.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A JVM that has run on the tests' class path. */
record Jvm(int status, String output) {
    static final String AGENT = "-javaagent:" + System.getProperty("agent.jar");

    static Jvm run(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "-ea",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Jvm(process.waitFor(), output);
        } finally {
            process.destroyForcibly();
        }
    }

    List<String> lines() {
        return output.lines().toList();
    }
}
