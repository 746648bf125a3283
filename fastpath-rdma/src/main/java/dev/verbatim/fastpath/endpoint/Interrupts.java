package dev.verbatim.fastpath.endpoint;

import dev.verbatim.verbs.VerbsException;

/** The check that the host makes when it waits, for calls that may always find work and so never ask it to. */
public final class Interrupts {
    private Interrupts() {}

    /** Throws if the thread is interrupted, and leaves its flag set. */
    public static void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "the thread was interrupted");
        }
    }
}
