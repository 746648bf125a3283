package dev.verbatim.sim;

import dev.verbatim.sim.machine.Machine;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.trace.Lines;
import dev.verbatim.verbs.Hazard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Describes what a host has left open, and the exceptions that may be why. */
final class Leaks {
    private Leaks() {}

    static Optional<FailureReport.Incident> of(Machine machine) {
        ResourceTracker resources = machine.memory.resources();
        List<ResourceTracker.Entry> open = resources.openObjects().stream()
                .filter(entry -> !entry.mayLeak())
                .toList();
        if (open.isEmpty() || machine.memory.activity().isDown()) {
            return Optional.empty();
        }
        String host = machine.node.name;
        String what = Hazard.LEAK + " on " + host + ": " + open.size() + " still open at the end:" + bySite(open);
        List<ResourceTracker.Suspect> suspects = resources.suspects();
        if (!suspects.isEmpty()) {
            what += "\nAn exception may have skipped the closing:"
                    + Lines.indented(suspects.stream().map(Leaks::describe));
        }
        return Optional.of(new FailureReport.Incident(
                host,
                what,
                Hazard.LEAK,
                null,
                List.of(),
                suspects.stream().map(ResourceTracker.Suspect::thrown).toList()));
    }

    // One line of the program, such as one that opens an endpoint, may stand for dozens of objects.
    private static String bySite(List<ResourceTracker.Entry> open) {
        Map<String, Map<String, Integer>> sites = new LinkedHashMap<>();
        for (ResourceTracker.Entry entry : open) {
            sites.computeIfAbsent(entry.site().toString(), _ -> new LinkedHashMap<>())
                    .merge(entry.what(), 1, Integer::sum);
        }
        return Lines.indented(sites.entrySet().stream()
                .map(site -> site.getValue().entrySet().stream()
                                .map(kind ->
                                        kind.getKey() + (kind.getValue() > 1 ? " (" + kind.getValue() + " times)" : ""))
                                .collect(Collectors.joining(", "))
                        + " opened" + site.getKey()));
    }

    private static String describe(ResourceTracker.Suspect suspect) {
        return FailureRecorder.describe(suspect.thrower(), suspect.thrown());
    }
}
