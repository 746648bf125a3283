package dev.verbatim.model.fuzz;

import dev.verbatim.sim.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a campaign's seeds have shown so far. */
public final class Survey {
    private final Map<Target, Long> seeds = new EnumMap<>(Target.class);
    private final Map<String, Long> paths = new TreeMap<>();
    private final List<Outcome> failures = new ArrayList<>();
    private long faults;
    private long digest;

    Survey() {}

    void add(Outcome outcome) {
        seeds.merge(Target.of(outcome.scenario()), 1L, Long::sum);
        outcome.coverage().forEach((path, reached) -> paths.merge(path, reached ? 1L : 0L, Long::sum));
        faults += outcome.injections().size();
        digest = digest * 31 + outcome.digest();
        if (outcome.failed()) {
            failures.add(outcome);
        }
    }

    /** Returns how many seeds have run. */
    public long seeds() {
        return seeds.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns how many of them each target has had. */
    public Map<Target, Long> seedsByTarget() {
        return Collections.unmodifiableMap(seeds);
    }

    /** Returns how many faults have struck. */
    public long faults() {
        return faults;
    }

    /** Returns how many seeds have reached each rare path. */
    public Map<String, Long> paths() {
        return Collections.unmodifiableMap(paths);
    }

    /** Returns the rare paths that no seed has reached. */
    public List<String> neverReached() {
        return paths.entrySet().stream()
                .filter(path -> path.getValue() == 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Returns the runs that failed, in the order of their seeds. */
    public List<Outcome> failures() {
        return Collections.unmodifiableList(failures);
    }

    /** Returns a hash of the digests of all runs, in order. */
    public long digest() {
        return digest;
    }
}
