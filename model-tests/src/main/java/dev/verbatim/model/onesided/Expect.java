package dev.verbatim.model.onesided;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.verbs.VerbsException;
import java.util.Arrays;

/** Checks on the outcome of one call. A failure other than the one expected is thrown on, for {@link Losses} to judge. */
final class Expect {
    private Expect() {}

    static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    static void within(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new AssertionError(what + " is " + value + ", not " + least + (least == most ? "" : " to " + most));
        }
    }

    static void figure(OneSided world, Statistic which, long expected) {
        within(which.name(), world.statistic(which), expected, expected);
    }

    /** Expects an exception of exactly that class, with those words in its message. */
    static RuntimeException refusal(Class<? extends RuntimeException> type, Runnable call, String... words) {
        try {
            call.run();
        } catch (RuntimeException thrown) {
            if (thrown.getClass() == type && says(thrown, words)) {
                return thrown;
            }
            throw instead(thrown, type.getSimpleName(), words);
        }
        throw new AssertionError("a call returned instead of throwing " + describe(type.getSimpleName(), words));
    }

    /** Expects a {@code VerbsException} with that reason, and those words in its message. */
    static VerbsException failure(VerbsException.Reason reason, Runnable call, String... words) {
        try {
            call.run();
        } catch (VerbsException thrown) {
            if (thrown.reason() == reason && says(thrown, words)) {
                return thrown;
            }
            throw instead(thrown, reason.name(), words);
        }
        throw new AssertionError("a call returned instead of failing with " + describe(reason.name(), words));
    }

    private static boolean says(RuntimeException thrown, String... words) {
        return Arrays.stream(words).allMatch(String.valueOf(thrown.getMessage())::contains);
    }

    private static RuntimeException instead(RuntimeException thrown, String kind, String... words) {
        thrown.addSuppressed(new AssertionError("the model expected " + describe(kind, words)));
        return thrown;
    }

    private static String describe(String kind, String... words) {
        return kind + " " + Arrays.toString(words);
    }
}
