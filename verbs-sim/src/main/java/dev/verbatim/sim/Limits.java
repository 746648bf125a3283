package dev.verbatim.sim;

import java.time.Duration;

/**
 * Where a run that does not end is stopped.
 *
 * @param time the virtual time that one run or wait may take
 * @param events how many events it may take
 */
record Limits(Duration time, long events) {
    static final Limits DEFAULT = new Limits(Duration.ofMinutes(10), 100_000_000);

    Limits {
        if (!time.isPositive()) {
            throw new IllegalArgumentException("the time limit must be positive, not " + time);
        }
        if (events < 1) {
            throw new IllegalArgumentException("the event limit must be positive, not " + events);
        }
    }
}
