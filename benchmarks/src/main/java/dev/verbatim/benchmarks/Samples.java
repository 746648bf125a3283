package dev.verbatim.benchmarks;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times of one operation, in nanoseconds. The samples at one index were taken one right after the other. */
record Samples(List<Double> work, List<Double> baseline) {
    Samples plus(Samples more) {
        return new Samples(
                Stream.concat(work.stream(), more.work.stream()).toList(),
                Stream.concat(baseline.stream(), more.baseline.stream()).toList());
    }

    double workNanos() {
        return median(work.stream().mapToDouble(Double::doubleValue));
    }

    double baselineNanos() {
        return median(baseline.stream().mapToDouble(Double::doubleValue));
    }

    double ratio() {
        return median(IntStream.range(0, work.size()).mapToDouble(index -> work.get(index) / baseline.get(index)));
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
