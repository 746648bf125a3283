package dev.verbatim.model.conformance;

/** How a case ended. */
public enum Verdict {
    /** Everything observed was legal. */
    PASSED,
    /** The device departed from the specification, in exactly a way that is listed for its kind. */
    KNOWN_DEVIATION,
    /** The device lacks an optional feature that the case needs. */
    UNSUPPORTED,
    /** Anything else. */
    FAILED
}
