package dev.verbatim.sim;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Explains why two runs of one seed took different courses. */
final class Divergence {
    private Divergence() {}

    /** Runs the seed twice more, with a trace, to tell the likely reason. */
    static String explain(Outcome first, Outcome second, Function<Scenario, Outcome> replay) {
        Outcome third = replay.apply(first.scenario());
        Outcome fourth = replay.apply(first.scenario());
        String opening = "seed " + first.scenario().seed()
                + " took another course when run again (digest %016x, then %016x)"
                        .formatted(first.digest(), second.digest())
                + ", so the run is not deterministic and a failure may not replay. ";
        if (second.digest() == third.digest() && third.digest() == fourth.digest()) {
            return opening
                    + "Only its first run differs: look for state kept between runs, such as a static field that is set once";
        }
        return opening
                + "Look for iteration in identity-hash order (a HashSet or HashMap of objects, or Set.of), the JDK's clock or randomness, and state kept between runs"
                + firstDifference(third.trace(), fourth.trace());
    }

    private static String firstDifference(Trace one, Trace other) {
        List<String> these = one.text().lines().toList();
        List<String> those = other.text().lines().toList();
        int common = Arrays.mismatch(these.toArray(), those.toArray());
        if (common < 0 || one.dropped() > 0 || other.dropped() > 0) {
            return "";
        }
        return ". Two runs first differ in:" + lineOf(these, common) + lineOf(those, common);
    }

    private static String lineOf(List<String> lines, int index) {
        return "\n    " + (index < lines.size() ? lines.get(index).strip() : "(the end)");
    }
}
