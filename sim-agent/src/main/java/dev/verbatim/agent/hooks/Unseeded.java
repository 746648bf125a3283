package dev.verbatim.agent.hooks;

import java.util.concurrent.atomic.AtomicLong;

/** The state of a {@code Random} that was given no seed. In a simulation, its thread's state takes its place. */
final class Unseeded extends AtomicLong {
    private static final long serialVersionUID = 1;

    boolean seededSince;

    Unseeded(long state) {
        super(state);
    }
}
