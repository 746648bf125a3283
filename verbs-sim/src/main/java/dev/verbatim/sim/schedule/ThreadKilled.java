package dev.verbatim.sim.schedule;

/** Unwinds a simulated thread whose host or simulation has ended. */
public final class ThreadKilled extends Error {
    private static final long serialVersionUID = 1;

    ThreadKilled(String name) {
        super("the simulated thread " + name + " was stopped");
    }
}
