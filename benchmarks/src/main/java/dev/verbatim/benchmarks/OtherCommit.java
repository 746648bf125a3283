package dev.verbatim.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs today's benchmarks on the libraries of another commit, whose folder the property {@code bench.commit.jars} names.
 * JMH gives its forks its own class path, so this takes a {@link Sampler} in a JVM of its own.
 */
final class OtherCommit {
    private static final String JARS = "bench.commit.jars";

    private OtherCommit() {}

    static List<Double> sample(String benchmark, Path turnstile) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", classPath(), Sampler.class.getName(), benchmark, turnstile.toString()));
        try {
            Process sampler = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (BufferedReader output = sampler.inputReader()) {
                List<String> lines = output.lines().toList();
                if (sampler.onExit().join().exitValue() != 0) {
                    throw new IllegalStateException(benchmark + " failed on the other commit's libraries");
                }
                return lines.stream().map(Double::valueOf).toList();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String classPath() {
        String folder = requireNonNull(System.getProperty(JARS), "the property " + JARS + ", which scripts/bench sets");
        Stream<String> others = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().startsWith("verbatim-"));
        return Stream.concat(Stream.of(folder + File.separator + "*"), others)
                .collect(Collectors.joining(File.pathSeparator));
    }
}
