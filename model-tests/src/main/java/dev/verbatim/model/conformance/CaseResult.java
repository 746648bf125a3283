package dev.verbatim.model.conformance;

import java.util.List;

/**
 * What one case found.
 *
 * @param name the case's name
 * @param source where its expectation comes from
 * @param verdict how it ended
 * @param deviations the names of the known deviations that it met
 * @param detail what was seen and what was expected, or the missing feature; empty for a pass
 */
public record CaseResult(String name, Source source, Verdict verdict, List<String> deviations, String detail) {
    /** Copies the list. */
    public CaseResult {
        deviations = List.copyOf(deviations);
    }

    @Override
    public String toString() {
        return verdict + " " + name + (detail.isEmpty() ? "" : ": " + detail);
    }
}
