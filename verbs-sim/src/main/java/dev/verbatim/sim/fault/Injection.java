package dev.verbatim.sim.fault;

import static java.util.Objects.requireNonNull;

/**
 * One fault at one opportunity. How long it lasts follows from the simulation's seed.
 *
 * @param fault its kind
 * @param opportunity which of that kind's opportunities it strikes, counted from 1
 */
public record Injection(Fault fault, long opportunity) {
    /** Checks that the opportunity is at least 1. */
    public Injection {
        requireNonNull(fault, "fault");
        if (opportunity < 1) {
            throw new IllegalArgumentException("opportunities count from 1, not " + opportunity);
        }
    }

    @Override
    public String toString() {
        return fault + " #" + opportunity;
    }
}
