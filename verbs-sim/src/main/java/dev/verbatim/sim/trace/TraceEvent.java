package dev.verbatim.sim.trace;

/** Something that happened on a host. */
public interface TraceEvent {
    long nanos();

    String host();

    String describe();

    /** Returns how many payload bytes it keeps in memory. */
    default int weightBytes() {
        return 0;
    }
}
