package dev.verbatim.verbs.inspect;

import dev.verbatim.verbs.VerbsException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads from an exception why a thread ended. */
public final class Endings {
    // Causes can form a cycle.
    private static final int MOST_CAUSES = 32;

    private Endings() {}

    /** Returns the exception and its causes. */
    public static Stream<Throwable> chain(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES);
    }

    /** Returns the exception and its causes, down to a failed assertion that has something of its own to say. */
    public static Stream<Throwable> reasons(Throwable thrown) {
        return chain(thrown)
                .takeWhile(each -> !(each instanceof AssertionError)
                        || String.valueOf(each.getCause()).equals(each.getMessage()));
    }

    /** Returns whether an interrupt caused the exception, and all that went wrong while it unwound. */
    public static boolean isInterrupt(Throwable thrown) {
        return withSuppressed(thrown).allMatch(each -> reasons(each).anyMatch(Endings::saysInterrupted));
    }

    /** Returns the exception, and those that it suppressed as it unwound. */
    public static Stream<Throwable> withSuppressed(Throwable thrown) {
        return Stream.concat(Stream.of(thrown), Arrays.stream(thrown.getSuppressed()));
    }

    /** Returns whether the exception itself, apart from its causes, tells of an interrupt. */
    public static boolean saysInterrupted(Throwable thrown) {
        return thrown instanceof InterruptedException
                || thrown instanceof ClosedByInterruptException
                || thrown.getClass() == InterruptedIOException.class
                || (thrown instanceof VerbsException verbs && verbs.reason() == VerbsException.Reason.INTERRUPTED);
    }
}
