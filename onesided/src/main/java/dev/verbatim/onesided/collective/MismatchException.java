package dev.verbatim.onesided.collective;

import dev.verbatim.verbs.VerbsException;

/** The ranks made different collective calls. Each has seen that, and none of the calls has taken effect. */
public final class MismatchException extends VerbsException {
    private static final long serialVersionUID = 1;

    MismatchException(String message) {
        super(Reason.INVALID, message);
    }
}
