package dev.verbatim.vbuf.custody;

import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;

/** The lines that acquired and released something. */
public record Custody(CallSite acquired, CallSite released) {
    /** Stands for lines that were not recorded. */
    public static final Custody UNKNOWN = new Custody(CallSite.UNKNOWN, CallSite.UNKNOWN);

    /** Begins at the program's present line. */
    public static Custody begin(Inspector inspector) {
        return new Custody(inspector.callSite(), CallSite.UNKNOWN);
    }

    /** Ends at the program's present line. */
    public Custody end(Inspector inspector) {
        return new Custody(acquired, inspector.callSite());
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
