package dev.verbatim.sim.schedule;

/** Unwinds a simulated thread whose run has ended, and stands for the result of one whose host has crashed. */
public final class ThreadKilled extends Error {
    private static final long serialVersionUID = 1;

    public ThreadKilled(String name) {
        super("the simulated thread " + name + " was stopped");
    }
}
