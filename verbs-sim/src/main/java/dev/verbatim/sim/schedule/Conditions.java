package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Schedule;

/** How a scheduler's world behaves, and how closely it is watched. */
public record Conditions(Schedule schedule, Faults faults, boolean hazardChecks, int traceEvents) {
    public static Conditions calm(long seed) {
        return new Conditions(new Schedule(seed, true), Faults.none(), false, 0);
    }
}
