package dev.verbatim.sim.reported;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import java.util.Optional;

/** Fuzzes the two versions of a program. */
final class Verdicts {
    private static final int SEEDS_TO_FIND = 500;
    private static final int SEEDS_TO_TRUST = 60;

    private Verdicts() {}

    /** A program with a mistake that can be switched on. */
    interface Versions {
        void run(Simulation sim, boolean mistaken) throws Throwable;
    }

    /** Asserts that the right version raises no alarm and the wrong one does, and returns that failure, shrunk. */
    static Outcome onlyTheMistakeIsCaught(Versions program) {
        assertThat(Fuzzer.of("right", sim -> program.run(sim, false))
                        .search(1, SEEDS_TO_TRUST)
                        .map(Outcome::report))
                .isEmpty();
        Optional<Outcome> caught =
                Fuzzer.of("wrong", sim -> program.run(sim, true)).search(1, SEEDS_TO_FIND);
        assertThat(caught).isPresent();
        return caught.orElseThrow();
    }
}
