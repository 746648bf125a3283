package dev.verbatim.cli.report;

import dev.verbatim.sim.SimulationException;
import dev.verbatim.verbs.VerbsException;
import java.util.Arrays;

/** A command cannot do its work, or found a wrong result. The message gives the reason and, if there is one, the cure. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String message) {
        super(message);
    }

    public Failure(String message, Throwable cause) {
        super(message, cause);
    }

    /** Puts anything that was thrown into words, without a stack trace. */
    public static String describe(Throwable thrown) {
        return switch (thrown) {
            case Failure _, VerbsException _, SimulationException _, IllegalArgumentException _
            when thrown.getMessage() != null -> String.valueOf(thrown.getMessage());
            case OutOfMemoryError _ ->
                "out of memory (" + thrown.getMessage() + "); use a smaller size or fewer ranks,"
                        + " or raise the limit, as with JAVA_OPTS=-Xmx8g";
            default -> "internal error: " + thrown + origin(thrown);
        };
    }

    private static String origin(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.verbatim."))
                .findFirst()
                .map(frame -> " (" + frame.getFileName() + ", line " + frame.getLineNumber() + ")")
                .orElse("");
    }
}
