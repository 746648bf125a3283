package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a scheduler's world behaves, and how closely it is watched.
 *
 * @param census the opportunities of each kind of fault in a pilot run; empty in that run itself, and null without one
 * @param recordsLines whether reports name the lines that opened and posted things
 */
public record Conditions(
        Schedule schedule,
        Faults faults,
        @Nullable Map<Fault, Long> census,
        boolean hazardChecks,
        int traceEvents,
        boolean recordsLines) {
    public static Conditions calm(long seed) {
        return new Conditions(new Schedule(seed, true), Faults.none(), null, false, 0, false);
    }
}
