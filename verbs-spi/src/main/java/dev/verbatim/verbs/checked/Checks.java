package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.VerbsException;

/** Argument checks that several objects share. */
final class Checks {
    private Checks() {}

    /** Returns the object as this package's implementation of it. */
    static <T> T ours(Class<T> implementation, Object object, String what) {
        if (!implementation.isInstance(requireNonNull(object, what))) {
            throw new IllegalArgumentException("the " + what + " was not created by a provider");
        }
        return implementation.cast(object);
    }

    @SuppressWarnings("ReferenceEquality") // Owners have identity.
    static void sameOwner(Object actual, Object expected, Object object, String kindOfOwner) {
        if (actual != expected) {
            throw new IllegalArgumentException(object + " belongs to another " + kindOfOwner);
        }
    }

    /** Returns whether a range, whose length is not negative, lies within a size. */
    static boolean fits(long offset, long length, long size) {
        return offset >= 0 && length <= size - offset;
    }

    static void withinLimit(String what, long asked, long least, long most, Object device) {
        if (asked < least || asked > most) {
            throw new IllegalArgumentException(
                    what + " must be from " + least + " to " + most + " on " + device + ", not " + asked);
        }
    }

    static byte[] privateData(byte[] data, int most, String message) {
        if (data.length > most) {
            throw new IllegalArgumentException(
                    message + " carries at most " + most + " bytes of private data, not " + data.length);
        }
        return data.clone();
    }

    static void notInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "interrupted while waiting");
        }
    }
}
