package dev.verbatim.model.verbs;

import java.util.EnumSet;
import java.util.Set;

/** Knows which departures a device is excused, and keeps the record of what a chain has reached. */
final class Referee {
    final Set<VerbsOutcome> reached = EnumSet.noneOf(VerbsOutcome.class);
    final Set<Departure> departed = EnumSet.noneOf(Departure.class);

    private final Set<String> knownDeviations;

    Referee(Set<String> knownDeviations) {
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
}
