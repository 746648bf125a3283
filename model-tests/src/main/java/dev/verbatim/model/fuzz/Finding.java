package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Outcome;

/**
 * A seed that failed.
 *
 * @param target where
 * @param shrunk the smallest run that was found to fail in the same way; the seed's own if the failure did not repeat
 * @param repeats whether the seed took the same course when it was run again
 */
public record Finding(Target target, Outcome shrunk, boolean repeats) {
    static Finding of(Outcome failed) {
        Target target = Target.of(failed.scenario());
        try {
            return new Finding(target, target.shrink(failed), true);
        } catch (IllegalStateException tookAnotherCourse) {
            return new Finding(target, failed, false);
        }
    }
}
