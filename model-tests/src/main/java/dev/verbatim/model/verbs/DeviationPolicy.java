package dev.verbatim.model.verbs;

import dev.verbatim.verbs.VerbsException;
import java.util.EnumSet;
import java.util.Set;

/** Knows which departures a device is excused, and keeps the record of what a chain has reached. */
final class DeviationPolicy {
    static final String ACCEPTED = "accepted";

    final Set<VerbsOutcome> reached = EnumSet.noneOf(VerbsOutcome.class);
    final Set<Departure> departed = EnumSet.noneOf(Departure.class);

    private final Set<String> knownDeviations;

    DeviationPolicy(Set<String> knownDeviations) {
        this.knownDeviations = Set.copyOf(knownDeviations);
    }

    void reach(VerbsOutcome outcome) {
        reached.add(outcome);
    }

    /** Returns whether this device is known for the departure. Ask last, when it would explain what is seen. */
    boolean excuses(Departure departure) {
        boolean known = knownDeviations.contains(departure.label());
        if (known) {
            departed.add(departure);
        }
        return known;
    }

    String refusal(VerbsOutcome outcome, Class<?> exception) {
        reach(outcome);
        return exception.getSimpleName();
    }

    /** Returns {@link #ACCEPTED}, the reason of a VerbsException, or the simple name of another refusal. */
    static String outcomeOf(Runnable call) {
        try {
            call.run();
            return ACCEPTED;
        } catch (VerbsException e) {
            return e.reason().name();
        } catch (IllegalArgumentException | IllegalStateException e) {
            return e.getClass().getSimpleName();
        }
    }
}
