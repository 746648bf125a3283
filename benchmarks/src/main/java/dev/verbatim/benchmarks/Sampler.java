package dev.verbatim.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Has JMH measure one benchmark in a fresh JVM, which has this one's class path and waits at a {@link Turnstile}. */
public final class Sampler {
    static {
        // JMH refuses to run twice at once, lest the runs disturb each other. The turns see to that.
        System.setProperty("jmh.ignoreLock", "true");
    }

    private Sampler() {}

    /** Takes the benchmark and the turnstile's path, and prints a sample on each line. */
    public static void main(String[] arguments) {
        sample(arguments[0], Path.of(arguments[1])).forEach(System.out::println);
    }

    /** Returns nanoseconds for one operation. */
    static List<Double> sample(String benchmark, Path turnstile) {
        Options options = new OptionsBuilder()
                .include(Pattern.quote("." + benchmark) + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(warmUpMillis(benchmark)))
                .measurementIterations(20)
                .measurementTime(TimeValue.milliseconds(50))
                .addProfiler(Turnstile.Visitor.class.getName(), turnstile.toString())
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build();
        try {
            return new Runner(options)
                    .runSingle().getBenchmarkResults().stream()
                            .flatMap(fork -> fork.getIterationResults().stream())
                            .map(iteration -> iteration.getPrimaryResult().getScore())
                            .toList();
        } catch (RunnerException e) {
            throw new IllegalStateException(benchmark + " failed", e);
        }
    }

    /** Gives the time of one of four warm-up iterations, by how much code the JVM has to compile. */
    private static int warmUpMillis(String benchmark) {
        return switch (benchmark.substring(0, benchmark.indexOf('.'))) {
            case "UcxMessage" -> 50;
            case "NativePostPoll", "BufferCycle", "PinCycle" -> 400;
            case "NativeMessage" -> 1000;
            case "FuzzedSeed" -> 3000;
            default -> 750;
        };
    }
}
