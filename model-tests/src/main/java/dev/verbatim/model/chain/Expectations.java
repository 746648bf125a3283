package dev.verbatim.model.chain;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fails a chain, with an {@link AssertionError}, when what is seen is not what the model allows. */
public final class Expectations {
    private Expectations() {}

    /** Expects the one legal value. A null is an observation that never came. */
    public static void expect(Object aspect, @Nullable Object observed, Object legal) {
        expectAmong(aspect, observed, List.of(legal));
    }

    /** Expects a call to throw, and returns what it threw. */
    public static <T extends Throwable> T expectThrown(Object aspect, Class<T> legal, Runnable call) {
        String seen = "nothing thrown";
        try {
            call.run();
        } catch (RuntimeException thrown) {
            if (legal.isInstance(thrown)) {
                return legal.cast(thrown);
            }
            seen = thrown.toString();
        }
        throw new AssertionError(aspect + ": saw " + seen + ", the model allows " + legal.getSimpleName());
    }

    /** Expects any of the legal values. */
    public static void expectAmong(Object aspect, @Nullable Object observed, Collection<?> legal) {
        if (observed == null || !legal.contains(observed)) {
            throw new AssertionError(
                    aspect + ": saw " + (observed == null ? "nothing" : observed) + ", the model allows " + legal);
        }
    }
}
