package dev.verbatim.vbuf.sites;

import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;

/** The lines that acquired and released something. */
public record UseSites(CallSite acquired, CallSite released) {
    /** Stands for lines that were not recorded. */
    public static final UseSites UNKNOWN = new UseSites(CallSite.UNKNOWN, CallSite.UNKNOWN);

    /** Begins at the program's present line. */
    public static UseSites begin(Inspector inspector) {
        return new UseSites(inspector.callSite(), CallSite.UNKNOWN);
    }

    /** Ends at the program's present line. */
    public UseSites end(Inspector inspector) {
        return new UseSites(acquired, inspector.callSite());
    }

    /** Returns " acquired at " and the place, or nothing. */
    public String acquisition() {
        return place(" acquired", acquired);
    }

    /** Returns an indented line, after a line break, for each place that is known. */
    @Override
    public String toString() {
        return place("\n  acquired", acquired) + place("\n  released", released);
    }

    private static String place(String verb, CallSite site) {
        return site.equals(CallSite.UNKNOWN) ? "" : verb + site;
    }
}
