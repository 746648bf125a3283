package dev.verbatim.sim;

import dev.verbatim.sim.trace.Lines;
import dev.verbatim.verbs.Hazard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that has gone wrong in a simulation, first cause first, and the exception that tells of it. */
final class FailureReport {
    /**
     * One thing that went wrong.
     *
     * @param remarks what was unfinished at the time
     * @param related exceptions that help to explain it
     */
    record Incident(
            String host,
            String what,
            @Nullable Hazard hazard,
            @Nullable Throwable cause,
            List<String> remarks,
            List<Throwable> related) {}

    private final long seed;

    /** Failures of tasks from before the run failed, which count unless the program takes them. */
    private final Map<Object, Incident> untaken = new LinkedHashMap<>();

    /** Exceptions that were on their way out when the run failed. */
    private final List<Incident> carried = new ArrayList<>();

    private final List<Incident> failures = new ArrayList<>();
    private String lastEvents = "";
    private @Nullable SimulationException exception;

    FailureReport(long seed) {
        this.seed = seed;
    }

    boolean hasFailed() {
        return !failures.isEmpty();
    }

    boolean isGiven() {
        return exception != null;
    }

    /** Keeps a task's failure, and returns the action that withdraws it. */
    Runnable hold(Incident incident) {
        Object ticket = new Object();
        untaken.put(ticket, incident);
        return () -> untaken.remove(ticket);
    }

    List<Incident> untaken() {
        return List.copyOf(untaken.values());
    }

    void withdraw(Predicate<Incident> excused) {
        untaken.values().removeIf(excused);
    }

    void fail(Incident incident, Supplier<String> events) {
        if (failures.isEmpty()) {
            lastEvents = events.get();
        }
        if (exception == null) {
            failures.add(incident);
        }
    }

    /** Adds a failure that began before the one that ended the run. */
    void precede(Incident incident) {
        carried.add(incident);
        exception = null;
    }

    SimulationException exception() {
        if (exception == null) {
            exception = compose(Stream.of(untaken.values(), carried, failures)
                    .flatMap(Collection::stream)
                    .distinct()
                    .toList());
        }
        return exception;
    }

    private SimulationException compose(List<Incident> all) {
        // Which of the threads that were closing things threw first is only a guess.
        Incident first = all.stream()
                .filter(each -> carried.contains(all.getFirst()) && wasUnderWay(each, all.getFirst()))
                .findFirst()
                .orElseGet(all::getFirst);
        List<Incident> echoes = all.stream().filter(each -> !each.equals(first)).toList();
        String summary = first.what
                + Lines.indented(first.remarks.stream().filter(remark -> !first.what.contains(remark)))
                + (echoes.isEmpty()
                        ? ""
                        : "\nThen, perhaps because of that:"
                                + Lines.indented(echoes.stream().map(Incident::what)));
        String context = (lastEvents.isEmpty() ? "\n" : "\nThe last events, in virtual time:\n" + lastEvents) + "Seed "
                + seed + " runs it again.";
        Hazard hazard = first.hazard != null ? first.hazard : failures.getFirst().hazard;
        SimulationException composed = new SimulationException(summary, context, hazard, first.cause);
        Stream.concat(
                        all.stream().flatMap(incident -> incident.related.stream()),
                        echoes.stream().map(Incident::cause))
                .filter(Objects::nonNull)
                .distinct()
                .limit(8)
                .forEach(composed::addSuppressed);
        return composed;
    }

    /** Returns whether one thread was closing things after an exception when the failure that ended the other struck both. */
    private static boolean wasUnderWay(Incident one, Incident other) {
        Throwable earlier = one.cause;
        Throwable struck = other.cause;
        return earlier != null
                && struck != null
                && earlier.getClass() != struck.getClass()
                && Arrays.stream(earlier.getSuppressed()).anyMatch(struck.getClass()::isInstance);
    }
}
