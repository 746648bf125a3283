package dev.verbatim.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Runs a row's work and its baseline in two JVMs that take turns, sample by sample. A shared machine's speed can halve
 * from one second to the next, and this way it halves for both.
 */
final class PairedRun {
    private PairedRun() {}

    static Samples measure(Row row) throws IOException {
        try (Turnstile turnstile = new Turnstile()) {
            CompletableFuture<List<Double>> work = start(row.work(), turnstile);
            CompletableFuture<List<Double>> baseline = start(row.baseline(), turnstile);
            return work.thenCombine(baseline, Samples::new).join();
        }
    }

    private static CompletableFuture<List<Double>> start(Subject subject, Turnstile turnstile) {
        return CompletableFuture.supplyAsync(() -> sample(subject, turnstile), Thread.ofPlatform()::start);
    }

    private static List<Double> sample(Subject subject, Turnstile turnstile) {
        try {
            return subject.onOtherCommit()
                    ? OtherCommit.sample(subject.benchmark(), turnstile.path())
                    : Sampler.sample(subject.benchmark(), turnstile.path());
        } finally {
            turnstile.stopPairing();
        }
    }
}
