package dev.verbatim.model.onesided;

import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** A whole run, as plain data. */
public record Workload(Shape shape, List<Step> steps) {
    public Workload {
        steps = List.copyOf(steps);
    }

    /** Draws a workload for hosts with a number of devices. */
    public static Workload random(RandomGenerator random, int hcas, int steps) {
        return new Workload(
                Shape.random(random, hcas),
                Stream.generate(() -> Step.random(random)).limit(steps).toList());
    }

    /**
     * Runs it from the calling thread, with one new thread for each rank.
     *
     * @param hosts the host of each rank; ranks may share one
     * @throws AssertionError if the ranks depart from the model
     */
    public void run(IntFunction<Host> hosts, Duration timeout) {
        try (OneSidedHarness harness = new OneSidedHarness(shape, hosts::apply, timeout)) {
            for (Step step : steps) {
                harness.apply(step);
                harness.check();
            }
            harness.finish();
        }
    }
}
