package dev.verbatim.vbuf;

import java.util.function.IntConsumer;

/** Tears down without letting one failure hide another or stop the remaining steps. */
final class Cleanup {
    private Cleanup() {}

    /** Undoes a step of a set-up that has failed. */
    static void after(Throwable failure, Runnable undo) {
        try {
            undo.run();
        } catch (RuntimeException another) {
            failure.addSuppressed(another);
        }
    }

    /** Runs steps {@code count - 1} to 0, and then throws the first failure. */
    static void inReverse(int count, IntConsumer step) {
        RuntimeException first = null;
        for (int index = count - 1; index >= 0; index--) {
            try {
                step.accept(index);
            } catch (RuntimeException failure) {
                if (first == null) {
                    first = failure;
                } else {
                    first.addSuppressed(failure);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
