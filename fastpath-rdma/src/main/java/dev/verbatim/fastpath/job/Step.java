package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.util.Locale;

/** A collective call, numbered from 1. */
record Step(long number, Kind kind) {
    enum Kind {
        BARRIER,
        EXCHANGE;

        String method() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    void requireSame(int rank, int otherRank, Kind otherKind) {
        if (otherKind != kind) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    "in collective call " + number + ", rank " + rank + " called " + kind.method() + " but rank "
                            + otherRank + " called " + otherKind.method()
                            + "; all ranks must make the same calls in the same order");
        }
    }

    void requireLength(int otherRank, boolean right) {
        if (!right) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    "in collective call " + number + ", rank " + otherRank
                            + " gave a value of the wrong length; all ranks must call Mesh.connect together, in the same release");
        }
    }

    @Override
    public String toString() {
        return kind.method() + " (collective call " + number + ")";
    }
}
