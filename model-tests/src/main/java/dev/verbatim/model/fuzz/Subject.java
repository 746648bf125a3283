package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import java.util.Locale;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * What a target does with a seed.
 *
 * @param <S> its settings, which shrinking leaves as they are
 */
interface Subject<S> {
    /** Draws valid settings. */
    S settings(RandomGenerator random);

    /** Returns the faults that the model can judge under those settings. */
    Faults faults(S settings);

    /** Draws a workload from the simulation, runs it against the model, and marks the rare paths. */
    void run(Simulation sim, DeviceProfile profile, S settings);

    /** Returns whether a fault has struck that correct code need not survive. */
    static boolean isDamaged(Simulation sim) {
        return sim.injections().stream().anyMatch(struck -> !struck.fault().isSurvivable());
    }

    /** Marks each of a model's outcomes as reached or not. */
    static <E extends Enum<E>> void markAll(Simulation sim, String library, E[] all, Set<E> reached) {
        for (E outcome : all) {
            sim.mark(
                    library + ": " + outcome.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    reached.contains(outcome));
        }
    }
}
