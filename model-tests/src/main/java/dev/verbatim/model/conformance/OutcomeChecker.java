package dev.verbatim.model.conformance;

import static dev.verbatim.verbs.VerbsException.Reason.NOT_SUPPORTED;

import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares what one case observes with the legal outcomes and the known deviations. Outcomes compare as text. */
final class OutcomeChecker {
    /** Observed when a completion or an event did not come. */
    static final String NOTHING = "nothing";

    /** Observed when a call returned normally. */
    static final String ACCEPTED = "accepted";

    private final String caseName;
    private final List<Deviation> known;
    private final List<String> failures = new ArrayList<>();
    private final Set<String> deviations = new LinkedHashSet<>();
    private final Set<String> departures = new LinkedHashSet<>();
    private @Nullable String missingFeature;

    /** Ends a case whose later steps make no sense after what it has just observed. */
    static final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    OutcomeChecker(String caseName, List<Deviation> known) {
        this.caseName = caseName;
        this.known = known;
    }

    static boolean isAmong(Object observed, Object... legal) {
        for (Object outcome : legal) {
            if (outcome.toString().equals(observed.toString())) {
                return true;
            }
        }
        return false;
    }

    /** Records the observation, and returns whether it is legal. */
    boolean expect(String aspect, Object observed, Object... legal) {
        if (isAmong(observed, legal)) {
            return true;
        }
        String mismatch = aspect + ": saw " + observed + ", expected "
                + Arrays.stream(legal).map(Object::toString).collect(Collectors.joining(" or "));
        Deviation deviation = explanation(aspect, observed);
        if (deviation == null) {
            failures.add(mismatch);
        } else {
            deviations.add(deviation.name());
            departures.add("[" + deviation.name() + "] " + mismatch + " (" + deviation.evidence() + ")");
        }
        return false;
    }

    /** Returns whether a long wait for a better observation would be in vain. */
    boolean isSettled(String aspect, Object observed) {
        return !failures.isEmpty() || explanation(aspect, observed) != null;
    }

    void endedBy(RuntimeException e) {
        if (e instanceof VerbsException refusal && refusal.reason() == NOT_SUPPORTED) {
            missingFeature = refusal.getMessage();
        } else if (!(e instanceof Abandoned)) {
            failures.add("threw " + e);
        }
        for (Throwable whileClosing : e.getSuppressed()) {
            failures.add("threw " + whileClosing);
        }
    }

    CaseResult result(Source source) {
        List<String> names = List.copyOf(deviations);
        if (!failures.isEmpty()) {
            return new CaseResult(caseName, source, Verdict.FAILED, names, String.join("; ", failures));
        }
        if (missingFeature != null) {
            return new CaseResult(caseName, source, Verdict.UNSUPPORTED, names, missingFeature);
        }
        Verdict verdict = names.isEmpty() ? Verdict.PASSED : Verdict.KNOWN_DEVIATION;
        return new CaseResult(caseName, source, verdict, names, String.join("; ", departures));
    }

    private @Nullable Deviation explanation(String aspect, Object observed) {
        for (Deviation deviation : known) {
            if (deviation.explains(caseName, aspect, observed.toString())) {
                return deviation;
            }
        }
        return null;
    }
}
