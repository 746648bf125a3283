package dev.verbatim.sim.schedule;

import org.jspecify.annotations.Nullable;

/** A thread as a scheduler knows it. */
public class SimThread {
    final String name;

    /** The host whose arrivals end this thread's idling; null for a thread from outside, which may drive any. */
    final @Nullable Activity home;

    Object waitingFor = "its turn";
    long arrivalsSeen;
    long idleSliceNanos;

    SimThread(String name, @Nullable Activity home) {
        this.name = name;
        this.home = home;
    }
}
