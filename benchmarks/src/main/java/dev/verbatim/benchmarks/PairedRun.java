package dev.verbatim.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs a row's work and its baseline in two JVMs that take turns, sample by sample. A shared machine's speed can halve
 * from one second to the next, and this way it halves for both.
 */
final class PairedRun {
    static {
        // JMH refuses to run twice at once, lest the runs disturb each other. The turns see to that.
        System.setProperty("jmh.ignoreLock", "true");
    }

    private PairedRun() {}

    static Samples measure(Row row) throws IOException {
        try (Turnstile turnstile = new Turnstile()) {
            CompletableFuture<List<Double>> work = start(row.work(), turnstile);
            CompletableFuture<List<Double>> baseline = start(row.baseline(), turnstile);
            return work.thenCombine(baseline, Samples::new).join();
        }
    }

    private static CompletableFuture<List<Double>> start(String benchmark, Turnstile turnstile) {
        return CompletableFuture.supplyAsync(() -> sample(benchmark, turnstile), Thread.ofPlatform()::start);
    }

    private static List<Double> sample(String benchmark, Turnstile turnstile) {
        Options options = new OptionsBuilder()
                .include(Pattern.quote("." + benchmark) + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(4)
                .warmupTime(TimeValue.milliseconds(750))
                .measurementIterations(20)
                .measurementTime(TimeValue.milliseconds(50))
                .addProfiler(Turnstile.Visitor.class.getName(), turnstile.path().toString())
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
        } finally {
            turnstile.stopPairing();
        }
    }
}
