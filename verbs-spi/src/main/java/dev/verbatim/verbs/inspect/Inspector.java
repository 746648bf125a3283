package dev.verbatim.verbs.inspect;

import dev.verbatim.verbs.Hazard;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * A host's hazard checks and trace. On a real host every method does nothing. Ask {@code Host.checksHazards()} or {@link
 * #isTracing()} before building an argument, and let no answer from here change what the library does: a run must take
 * the same course with and without a trace.
 */
public interface Inspector {
    /** That of a real host. */
    Inspector NONE = new Inspector() {};

    /** A host or a runtime that has an inspector. */
    interface Source {
        /** Returns it. */
        Inspector inspector();
    }

    /** Memory that an operation has borrowed from the program. */
    interface Watch {
        /** Watches nothing. */
        Watch NONE = _ -> {};

        /** Ends the watch, and if {@code check} is set reports a change. Later calls do nothing. */
        void end(boolean check);
    }

    /** Returns the inspector of a host or a runtime. */
    static Inspector of(Object host) {
        return host instanceof Source source ? source.inspector() : NONE;
    }

    /** Returns whether the caller is one of the threads that a simulation runs. */
    default boolean runsCallingThread() {
        return false;
    }

    /** Returns whether events are recorded. */
    default boolean isTracing() {
        return false;
    }

    /** Adds a message or an operation to the trace. */
    default void trace(String event) {}

    /** Adds a line of the program's own to the trace. */
    default void note(String text) {}

    /** Returns where the program stands, if the run records lines. */
    default CallSite callSite() {
        return CallSite.UNKNOWN;
    }

    /** Reports a hazard unless it is waived, which fails the run. It does not throw. */
    default void raise(Hazard hazard, String description) {}

    /**
     * Watches heap or native memory that must not change, for {@link Hazard#SOURCE_CHANGED}. The report names the
     * program's present line.
     *
     * @param operation names the borrower, as in "the send with tag 7"
     */
    default Watch watchSource(MemorySegment memory, Supplier<String> operation) {
        return Watch.NONE;
    }

    /**
     * Watches heap or native memory that is yet to be filled, for {@link Hazard#DESTINATION_CHANGED} and {@link
     * Hazard#OVERLAPPING_DESTINATIONS}. Its start reads as poison, so end the watch before filling it or posting it.
     *
     * @param operation names the borrower, as in "the get from rank 2"
     */
    default Watch watchDestination(MemorySegment memory, Supplier<String> operation) {
        return Watch.NONE;
    }

    /**
     * Watches native memory that the program has given back, for {@link Hazard#USED_AFTER_RELEASE}: no request or
     * operation may have it now, or take it until the watch ends.
     *
     * @param name names the memory, as in "vbuf 3"
     * @param history is written at the end of a report
     */
    default Watch watchReleased(MemorySegment memory, Supplier<String> name, Object history) {
        return Watch.NONE;
    }

    /** Does as {@link #watchReleased} does, but only for the regions that were registered with this very object. */
    default Watch watchReleasedRegions(MemorySegment registered, Supplier<String> name, Object history) {
        return Watch.NONE;
    }

    /** Describes the host's unfinished requests for a missed deadline: nothing, or indented lines after a line break. */
    default String outstanding() {
        return "";
    }
}
