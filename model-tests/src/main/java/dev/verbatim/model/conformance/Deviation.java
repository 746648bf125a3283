package dev.verbatim.model.conformance;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A way in which a kind of device is known to depart from the specification.
 *
 * @param name names it in results and in the documentation, which gives the rule
 * @param evidence {@link #SEEN}, or where it was read
 * @param sightings exactly where it shows, and as what
 */
record Deviation(String name, String evidence, List<Sighting> sightings) {
    static final String SEEN = "seen on the device";

    /**
     * The outcome that takes the place of the legal ones.
     *
     * @param cases matches the whole names of the cases
     * @param aspect what was looked at
     * @param observed what is seen there
     */
    record Sighting(Pattern cases, String aspect, String observed) {}

    /** Starts one that the suite has met on the device itself. */
    static Deviation named(String name) {
        return new Deviation(name, SEEN, List.of());
    }

    /** Starts one that is known only from a text. */
    static Deviation read(String name, String where) {
        return new Deviation(name, "read in " + where, List.of());
    }

    Deviation seen(String cases, String aspect, Object observed) {
        List<Sighting> more = new ArrayList<>(sightings);
        more.add(new Sighting(Pattern.compile(cases), aspect, observed.toString()));
        return new Deviation(name, evidence, List.copyOf(more));
    }

    boolean explains(String caseName, String aspect, String observed) {
        for (Sighting sighting : sightings) {
            if (sighting.aspect().equals(aspect)
                    && sighting.observed().equals(observed)
                    && sighting.cases().matcher(caseName).matches()) {
                return true;
            }
        }
        return false;
    }
}
