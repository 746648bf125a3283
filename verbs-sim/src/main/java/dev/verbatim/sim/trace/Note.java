package dev.verbatim.sim.trace;

/** An event that is not a packet. */
public record Note(long nanos, String host, Kind kind, String describe) implements TraceEvent {
    public enum Kind {
        POST,
        COMPLETION,
        STATE,
        CONNECTION,
        /** A message or an operation of a library above verbs. */
        OPERATION,
        /** From the program, through {@code Simulation.note} or {@code Host.note}. */
        PROGRAM,
        FAULT,
        FAILURE
    }
}
