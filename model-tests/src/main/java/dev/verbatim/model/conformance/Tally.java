package dev.verbatim.model.conformance;

/**
 * How many cases ended in each way.
 *
 * @param passed see {@link Verdict#PASSED}
 * @param deviations see {@link Verdict#KNOWN_DEVIATION}
 * @param unsupported see {@link Verdict#UNSUPPORTED}
 * @param failed see {@link Verdict#FAILED}
 */
public record Tally(int passed, int deviations, int unsupported, int failed) {
    /** Returns the number of cases run. */
    public int total() {
        return passed + deviations + unsupported + failed;
    }

    Tally plus(Verdict verdict) {
        return switch (verdict) {
            case PASSED -> new Tally(passed + 1, deviations, unsupported, failed);
            case KNOWN_DEVIATION -> new Tally(passed, deviations + 1, unsupported, failed);
            case UNSUPPORTED -> new Tally(passed, deviations, unsupported + 1, failed);
            case FAILED -> new Tally(passed, deviations, unsupported, failed + 1);
        };
    }
}
