package dev.verbatim.sim.trace;

/** An event that is not a packet. */
public record Note(long nanos, String host, Kind kind, String describe) implements TraceEvent {
    public enum Kind {
        POST,
        COMPLETION,
        STATE,
        CONNECTION,
        /** From the program, through {@code Simulation.note}. */
        PROGRAM,
        FAULT,
        FAILURE
    }
}
