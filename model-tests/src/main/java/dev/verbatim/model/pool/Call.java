package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call of the library, what came of it, and the check of that against a model. The check is apart from the call, so
 * that the calls of several threads can be checked in the order in which they took a lock.
 */
final class Call {
    /** The outcome of a call that returned. Others are the reason of a VerbsException, or the class of what was thrown. */
    static final Object ACCEPTED = "accepted";

    /** What a device or an allocator throws to show that more than exceptions are cleaned up after. */
    static final class Mishap extends Error {
        private static final long serialVersionUID = 1;
    }

    final String what;
    final boolean mustLock;

    /** The outcomes of the set-up calls that failed beneath it, which the model must account for. */
    final Deque<Object> refusals = new ArrayDeque<>();

    /** Its place in the order of locking, or 0. */
    long ticket;

    int locksHeld;
    boolean onAnotherThread;

    @Nullable
    Object value;

    @Nullable
    Throwable thrown;

    private final Supplier<@Nullable Object> body;
    private final Consumer<Call> check;

    private Call(String what, boolean mustLock, Supplier<@Nullable Object> body, Consumer<Call> check) {
        this.what = what;
        this.mustLock = mustLock;
        this.body = body;
        this.check = check;
    }

    static Call of(String what, boolean mustLock, Supplier<@Nullable Object> body, Consumer<Call> check) {
        return new Call(what, mustLock, body, check);
    }

    static Call ofVoid(String what, boolean mustLock, Runnable body, Consumer<Call> check) {
        return of(
                what,
                mustLock,
                () -> {
                    body.run();
                    return null;
                },
                check);
    }

    static Object outcomeOf(Throwable thrown) {
        return thrown instanceof VerbsException failure ? failure.reason() : thrown.getClass();
    }

    static boolean isShortage(Object outcome) {
        return outcome == Reason.PIN_LIMIT || outcome == Reason.OUT_OF_RESOURCES;
    }

    /** Expects a misuse to be refused, and returns the message. */
    static String expectThrows(String what, Class<? extends RuntimeException> type, Runnable misuse) {
        try {
            misuse.run();
        } catch (RuntimeException thrown) {
            if (type.isInstance(thrown)) {
                return String.valueOf(thrown.getMessage());
            }
            throw new AssertionError(what + " threw " + thrown + ", not " + type.getSimpleName(), thrown);
        }
        throw new AssertionError(what + " was not refused with " + type.getSimpleName());
    }

    void run() {
        try {
            value = body.get();
        } catch (RuntimeException | Mishap failure) {
            thrown = failure;
        }
    }

    void check() {
        expect("the locks still held after " + what, locksHeld, 0);
        check.accept(this);
        expect(what + " took the lock", ticket > 0 || thrown != null || !mustLock, true);
        expect("the set-up calls that " + what + " had no cause for", List.copyOf(refusals), List.of());
    }

    /** Returns the outcome of the next attempt to set something up. */
    Object nextAttempt() {
        return refusals.isEmpty() ? ACCEPTED : refusals.remove();
    }

    /** Expects an outcome, and returns whether the call returned. */
    boolean expectOutcome(Object legal) {
        Object outcome = thrown == null ? ACCEPTED : outcomeOf(thrown);
        if (!outcome.equals(legal)) {
            throw new AssertionError(what + ": saw " + outcome + ", the model allows " + legal, thrown);
        }
        return thrown == null;
    }

    void expectValue(@Nullable Object legal) {
        expectOutcome(ACCEPTED);
        expect(what, Optional.ofNullable(value), Optional.ofNullable(legal));
    }

    void expectMessage(String part) {
        String message = String.valueOf(requireNonNull(thrown).getMessage());
        expect("'" + part + "' is in '" + message + "'", message.contains(part), true);
    }
}
