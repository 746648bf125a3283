package dev.verbatim.sim;

import dev.verbatim.verbs.Hazard;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A simulation failed: a body threw, a hazard check fired, or it could not finish. The message has the cause, the last
 * events and the seed.
 */
public final class SimulationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String summary;
    private final @Nullable Hazard hazard;

    SimulationException(String summary, String context, @Nullable Hazard hazard, @Nullable Throwable cause) {
        super(summary + context, cause);
        this.summary = summary;
        this.hazard = hazard;
    }

    /** Returns what went wrong, without the last events and the seed. */
    public String summary() {
        return summary;
    }

    /** Returns the hazard, if a check is what failed. */
    public Optional<Hazard> hazard() {
        return Optional.ofNullable(hazard);
    }
}
