package dev.verbatim.sim;

import org.jspecify.annotations.Nullable;

/** A simulation failed: a body threw, or it could not finish. The message gives the seed that runs it again. */
public final class SimulationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    SimulationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
