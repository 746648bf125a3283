package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.machine.Machine;
import dev.verbatim.sim.memory.Ledger;
import dev.verbatim.sim.schedule.Conditions;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.Hazard;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a simulation's first failure, with all that helps to understand it. */
final class Referee implements HandOffScheduler.Supervisor {
    private static final int EVENTS_SHOWN = 12;
    private static final int ITEMS_SHOWN = 8;

    final HandOffScheduler scheduler;
    final Cluster cluster;
    final Duration timeLimit;

    private final long seed;
    private @Nullable SimulationException failure;
    private boolean thrown;
    private boolean stopping;

    Referee(Conditions conditions, Duration timeLimit, double packetLoss) {
        this.seed = conditions.schedule().seed();
        this.timeLimit = timeLimit;
        this.scheduler = new HandOffScheduler(conditions, TimeUnit.NANOSECONDS.convert(timeLimit), this);
        this.cluster = new Cluster(scheduler, packetLoss);
        scheduler.alarm.listen(
                (hazard, host, description) -> fail(host, hazard + " on " + host + ": " + description, hazard, null));
    }

    /** Runs a scheduled action. What it throws must not land in the body that happens to be firing events. */
    void runAction(Runnable action) {
        try {
            scheduler.runWithoutWaiting(action);
        } catch (RuntimeException | Error e) {
            fail("", "a scheduled action threw " + e, null, e);
        }
    }

    /** While daemons are being stopped they may end with any exception; a failed assertion still counts. */
    void setStopping(boolean value) {
        stopping = value;
    }

    @Override
    public void onUncaught(String host, Throwable cause) {
        if (!stopping || cause instanceof AssertionError) {
            fail(host, host + " threw " + cause, null, cause);
        }
    }

    @Override
    public void throwIfFailed() {
        if (failure != null) {
            thrown = true;
            throw failure;
        }
    }

    void throwIfFailedUnnoticed() {
        if (!thrown) {
            throwIfFailed();
        }
    }

    @Override
    public SimulationException timeLimitPassed(String what) {
        String summary = scheduler.timeline.nextDue() == Timeline.NEVER
                ? "deadlock: " + what + ", and nothing more can happen"
                : "deadlock or livelock: " + what + " until the time limit of " + timeLimit;
        fail("", summary + scheduler.describeWaits(), null, null);
        thrown = true;
        return requireNonNull(failure);
    }

    SimulationException failOutside(Throwable cause) {
        fail("", cause.toString().strip(), null, cause);
        thrown = true;
        return requireNonNull(failure);
    }

    void checkForLeaks() {
        for (Machine machine : cluster.machines()) {
            List<Ledger.Entry> open = machine.memory.ledger().openObjects().stream()
                    .filter(entry -> !entry.mayLeak())
                    .toList();
            if (!open.isEmpty()) {
                machine.memory
                        .ledger()
                        .raise(Hazard.LEAK, open.size() + " still open at the end:" + list(open.stream()));
            }
        }
        throwIfFailed();
    }

    private void fail(String host, String what, @Nullable Hazard hazard, @Nullable Throwable cause) {
        if (failure != null) {
            return;
        }
        Stream<String> remarks = cluster.machines().stream()
                .flatMap(machine -> machine.memory.ledger().remarks());
        String summary = hazard == null ? what + list(remarks) : what;
        String events = new Trace(scheduler.journal).text(EVENTS_SHOWN);
        String context = (events.isEmpty() ? "\n" : "\nThe last events, in virtual time:\n" + events) + "Seed " + seed
                + " runs it again.";
        failure = new SimulationException(summary, context, hazard, cause);
        scheduler.journal.note(host, Note.Kind.FAILURE, summary);
        scheduler.wakeOutside();
    }

    private static String list(Stream<?> items) {
        return items.limit(ITEMS_SHOWN).map(item -> "\n  " + item).collect(Collectors.joining());
    }
}
