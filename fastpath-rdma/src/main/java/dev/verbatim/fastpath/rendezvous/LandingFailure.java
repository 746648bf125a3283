package dev.verbatim.fastpath.rendezvous;

/** Carries whatever the user's landing threw, so that it is not mistaken for a failure of the device or the peer. */
public final class LandingFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    LandingFailure(Throwable thrown) {
        super(thrown);
    }
}
