package dev.verbatim.sim;

import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.render.TextTrace;
import dev.verbatim.sim.schedule.Conditions;
import dev.verbatim.sim.schedule.Ending;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.schedule.ThreadKilled;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.sim.trace.Lines;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Endings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a simulation has failed, and throws that at the thread that drives it. */
final class FailureRecorder implements HandOffScheduler.Supervisor {
    private static final int EVENTS_SHOWN = 12;
    private static final int REMARKS_KEPT = 32;
    private static final int WARNINGS_KEPT = 8;
    private static final Duration TIME_TO_CLOSE = Duration.ofMinutes(1);

    final HandOffScheduler scheduler;
    final Cluster cluster;
    final Limits limits;

    private final FailureReport report;
    private final Audience audience;
    private final List<String> warnings = new ArrayList<>();

    /** Failures from before the run's end that were taken after it, by a thread that may throw what it likes. */
    private final List<FailureReport.Incident> takenLate = new ArrayList<>();

    /** What daemons were told, as they stopped, of the things that they still had in use. */
    private final List<FailureReport.Incident> refusedCloses = new ArrayList<>();

    private long eventsAtStart;
    private boolean warnedOfLength;
    private boolean overLimit;
    private boolean thrown;
    private boolean stopping;

    /** Who is told of what a run does. */
    enum Audience {
        /** A program that drives the simulation call by call, and hears of everything at once. */
        PROGRAM,
        /** A fuzzer, which takes the whole run as one and gathers its warnings. */
        FUZZER,
        /** A shrinker, which wants the result alone. */
        SHRINKER
    }

    FailureRecorder(Conditions conditions, Limits limits, double packetLoss, Audience audience) {
        this.report = new FailureReport(conditions.schedule().seed());
        this.limits = limits;
        this.audience = audience;
        this.scheduler = new HandOffScheduler(conditions, TimeUnit.NANOSECONDS.convert(limits.time()), this);
        this.cluster = new Cluster(scheduler, packetLoss);
        scheduler.hazardReporter.listen((hazard, host, description) -> fail(new FailureReport.Incident(
                host, hazard + " on " + host + ": " + description, hazard, null, scheduler.races(), List.of())));
    }

    /** Runs a scheduled action. What it throws must not land in the body that happens to be firing events. */
    void runAction(Runnable action) {
        try {
            scheduler.runWithoutWaiting(action);
        } catch (RuntimeException | Error e) {
            fail(incident("", "a scheduled action threw " + e, e));
        }
    }

    void setStopping(boolean value) {
        stopping = value;
        cluster.machines().forEach(machine -> machine.memory.resources().mark());
    }

    @Override
    public Runnable onEnding(Ending ending) {
        Throwable cause = ending.thrown();
        cluster.find(ending.host())
                .ifPresent(machine -> machine.memory.resources().suspect(ending.thread(), cause));
        if (report.hasFailed()
                && ending.carried()
                && !report.isGiven()
                && !(cause instanceof ThreadKilled)
                && !Endings.isInterrupt(cause)) {
            report.precede(incident(ending));
        } else if (ending.killed()) {
            return () -> {};
        } else if (ExpectedExceptions.isWantedInterrupt(ending)
                || (stopping && ExpectedExceptions.coverStopping(ending, hasClosedSinceStop(ending)))) {
            excuse(ending);
        } else if (ending.kind() == Ending.Kind.TASK && !report.hasFailed()) {
            return hold(incident(ending));
        } else {
            fail(incident(ending));
        }
        return () -> {};
    }

    private Runnable hold(FailureReport.Incident incident) {
        scheduler.recorder.note(incident.host(), Note.Kind.STATE, incident.what());
        Runnable withdraw = report.hold(incident);
        return () -> {
            withdraw.run();
            if (stopping && !takenLate.contains(incident)) {
                takenLate.add(incident);
            }
        };
    }

    private void excuse(Ending ending) {
        List<Throwable> all =
                Endings.withSuppressed(ending.thrown()).flatMap(Endings::chain).toList();
        takenLate.stream().filter(incident -> all.contains(incident.cause())).forEach(this::fail);
        if (Endings.withSuppressed(ending.thrown()).anyMatch(ExpectedExceptions::isRefusedClose)) {
            refusedCloses.add(new FailureReport.Incident(
                    ending.host(),
                    Hazard.LEAK + " on " + ending.host() + ": " + describe(ending.thread(), ending.thrown()),
                    Hazard.LEAK,
                    null,
                    List.of(),
                    List.of(ending.thrown())));
        }
        if (!report.hasFailed()
                && !Endings.withSuppressed(ending.thrown())
                        .allMatch(each -> ExpectedExceptions.followsFromStopping(each, hasClosedSinceStop(ending)))) {
            warn("after it was told to stop, " + describe(ending.thread(), ending.thrown()));
        }
    }

    private boolean hasClosedSinceStop(Ending ending) {
        return cluster.find(ending.host())
                .filter(machine -> machine.memory.resources().hasClosedSinceMark())
                .isPresent();
    }

    /** Fails the run if threads wait for each other's locks, even if no body does. */
    void checkLocks() {
        String cycle = scheduler.threads.describeLockCycle();
        if (!cycle.isEmpty()) {
            fail(incident("", "deadlock: threads wait for each other's locks" + cycle, null));
        }
    }

    /** Forgets a host's failed tasks that say only that an operation failed: the crash kept it from joining them. */
    void onCrash(String host) {
        report.withdraw(incident -> incident.host().equals(host) && incident.cause() instanceof VerbsException);
    }

    /** Fails the run if a task has failed and the program has not taken that. */
    void checkUntaken() {
        List<FailureReport.Incident> untaken = report.untaken();
        if (!untaken.isEmpty() && !report.hasFailed()) {
            fail(untaken.getFirst());
        }
    }

    /** Tells of such tasks at once, in case the simulation is never closed. */
    void warnOfUntaken() {
        if (audience == Audience.PROGRAM) {
            report.untaken().stream()
                    .findFirst()
                    .ifPresent(incident ->
                            warn(incident.what() + "; unless its result is taken, closing the simulation fails"));
        }
    }

    @Override
    public void onWait() {
        if (audience == Audience.PROGRAM) {
            eventsAtStart = scheduler.events();
        }
    }

    @Override
    public void onProgress(long events) {
        long taken = events - eventsAtStart;
        if (taken >= limits.events()) {
            if (!report.hasFailed()) {
                overLimit = true;
                fail(incident("", "livelock, or a very long run: " + describeLength(taken), null));
            }
        } else if (taken >= limits.events() / 10 && !warnedOfLength && audience != Audience.SHRINKER) {
            warnedOfLength = true;
            Warnings.log("this run may never end: " + describeLength(taken));
        }
    }

    private String describeLength(long events) {
        return "it has taken " + events + " events in " + Duration.ofNanos(scheduler.timeline.now())
                + " of virtual time, and is stopped at " + limits.events() + "; raise eventLimit if it needs more"
                + scheduler.threads.describeWaits();
    }

    boolean isOverLimit() {
        return overLimit;
    }

    boolean hasFailed() {
        return report.hasFailed();
    }

    @Override
    public void throwIfFailed() {
        if (report.hasFailed()) {
            throw exception();
        }
    }

    void throwIfFailedUnnoticed() {
        checkUntaken();
        if (!thrown) {
            throwIfFailed();
        }
    }

    void throwIfInterrupted() {
        if (scheduler.hasIgnoredInterrupt()) {
            throw new VerbsException(
                    VerbsException.Reason.INTERRUPTED,
                    "the simulation was interrupted after " + Duration.ofNanos(scheduler.timeline.now())
                            + " of virtual time" + scheduler.threads.describeWaits());
        }
    }

    @Override
    public SimulationException timeLimitPassed(String what) {
        String summary = scheduler.timeline.nextDue() == Timeline.NEVER
                ? "deadlock: " + what + ", and nothing more can happen"
                : "deadlock or livelock: " + what + " until the time limit of " + limits.time()
                        + "; raise timeLimit if it needs longer";
        fail(incident("", summary + scheduler.threads.describeWaits(), null));
        return exception();
    }

    SimulationException failOutside(Throwable cause) {
        FailureReport.Incident incident = incident("", cause.toString().strip(), cause);
        boolean isOurs = Endings.chain(cause).anyMatch(SimulationException.class::isInstance);
        if (report.hasFailed() && !isOurs && scheduler.endingOutside(cause).carried()) {
            report.precede(incident);
        } else {
            fail(incident);
        }
        return exception();
    }

    void checkForLeaks() {
        if (scheduler.hazardReporter.checks(Hazard.LEAK)) {
            cluster.machines().stream().map(Leaks::of).flatMap(Optional::stream).forEach(this::fail);
            if (!report.hasFailed()) {
                refusedCloses.forEach(this::fail);
            }
        }
        throwIfFailed();
    }

    @Override
    public void warn(String warning) {
        if (warnings.size() < WARNINGS_KEPT && !warnings.contains(warning)) {
            warnings.add(warning);
            if (audience == Audience.PROGRAM) {
                Warnings.log(warning);
            }
        }
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    private void fail(FailureReport.Incident incident) {
        boolean first = !report.hasFailed();
        report.fail(incident, () -> TextTrace.format(scheduler.recorder.last(EVENTS_SHOWN)));
        if (first) {
            scheduler.threads.findClosers();
            scheduler.recorder.note(incident.host(), Note.Kind.FAILURE, incident.what());
            scheduler.wakeOutside();
        }
    }

    private SimulationException exception() {
        if (!report.isGiven()) {
            scheduler.whileSettling(this::letClosersFinish);
        }
        thrown = true;
        return report.exception();
    }

    // A thread that threw may still be closing things when its peer fails for want of it. It holds the first cause.
    private void letClosersFinish() {
        scheduler.driveThreads(TIME_TO_CLOSE, scheduler::hasIgnoredInterrupt);
        scheduler.threads.killAll();
        scheduler.driveThreads(TIME_TO_CLOSE, () -> false);
    }

    private FailureReport.Incident incident(Ending ending) {
        String untaken = ending.kind() == Ending.Kind.TASK ? ", which nobody joined," : "";
        return incident(ending.host(), describe(ending.thread() + untaken, ending.thrown()), ending.thrown());
    }

    private FailureReport.Incident incident(String host, String what, @Nullable Throwable cause) {
        // The failing host's own come first, since only a few are shown.
        List<String> remarks = cluster.machines().stream()
                .sorted(Comparator.comparing(machine -> !machine.node.name.equals(host)))
                .filter(machine -> !machine.memory.activity().isDown())
                .flatMap(machine -> machine.memory.resources().remarks(cause == null))
                .limit(REMARKS_KEPT)
                .toList();
        return new FailureReport.Incident(
                host,
                what,
                null,
                cause,
                Stream.concat(scheduler.races().stream(), remarks.stream()).toList(),
                List.of());
    }

    /** Names an exception and the program's line behind it, with its root cause and what it suppressed. */
    static String describe(String thrower, Throwable thrown) {
        Stream<String> root = Endings.chain(thrown).skip(1).reduce((_, deeper) -> deeper).stream()
                .filter(cause -> !thrown.toString().contains(cause.toString()))
                .map(cause -> "caused by " + cause + CallSite.of(cause));
        Stream<String> suppressed = Arrays.stream(thrown.getSuppressed())
                .filter(each -> !(each instanceof ThreadKilled))
                .map(each -> "as it unwound: " + each + CallSite.of(each));
        String place = CallSite.of(thrown);
        return thrower + " threw " + thrown.toString().strip()
                + Lines.indented(Stream.of(
                                Stream.of(place).filter(line -> !line.isEmpty()).map(line -> "thrown" + line),
                                root,
                                suppressed)
                        .flatMap(lines -> lines));
    }
}
