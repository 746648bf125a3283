package dev.verbatim.cli.report;

import java.util.function.Supplier;

/** A flag or a setting has a bad value, or does not go with another. The command exits with status 2. */
public final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Misuse(String message) {
        super(message);
    }

    private Misuse(String message, Throwable cause) {
        super(message, cause);
    }

    /** Blames a flag if a value cannot be made from it. */
    public static <T> T blaming(String flag, Supplier<T> value) {
        try {
            return value.get();
        } catch (IllegalArgumentException e) {
            throw new Misuse("Invalid value for option '" + flag + "': " + e.getMessage(), e);
        }
    }

    /** Reports a bad system property or environment variable, whose name is in the message already. */
    public static <T> T inEnvironment(Supplier<T> value) {
        try {
            return value.get();
        } catch (IllegalArgumentException e) {
            throw new Misuse("in the environment or the system properties: " + e.getMessage(), e);
        }
    }
}
