package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.schedule.FaultCount;
import dev.verbatim.verbs.Hazard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one scenario went. */
public final class Outcome {
    private static final int EVENTS_SHOWN = 20;
    private static final int STEPS_SHOWN = 30;

    private final Scenario scenario;
    private final @Nullable SimulationException failure;
    private final long digest;
    private final List<Injection> injections;
    private final Map<Integer, Object> steps;
    private final Map<String, Boolean> coverage;
    private final Trace trace;
    private final List<String> ownWarnings;
    private final Map<Fault, FaultCount> faultCounts;
    private final long events;
    private final boolean overLimit;
    private final boolean ranNewCode;

    Outcome(Scenario scenario, Simulation ended, @Nullable SimulationException failure) {
        this.scenario = scenario;
        this.failure = failure;
        this.digest = ended.digest();
        this.injections = ended.injections();
        this.steps = ended.workloadSteps();
        this.coverage = ended.coverage();
        this.trace = ended.trace();
        this.ownWarnings = new ArrayList<>(ended.failureRecorder().warnings());
        this.faultCounts = ended.failureRecorder().scheduler.faults.counts();
        this.events = ended.failureRecorder().scheduler.events();
        this.ranNewCode = ended.failureRecorder().scheduler.ranNewCode()
                && !ended.failureRecorder().scheduler.isStuck();
        this.overLimit = ended.failureRecorder().isOverLimit();
    }

    /** Returns what was run. */
    public Scenario scenario() {
        return scenario;
    }

    /** Returns whether it failed. */
    public boolean failed() {
        return failure != null;
    }

    /** Returns the failure, whose cause is what the experiment or a body threw, if anything. */
    public Optional<SimulationException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Returns {@link Simulation#digest()} at the end. */
    public long digest() {
        return digest;
    }

    /** Returns the faults that struck, in order. */
    public List<Injection> injections() {
        return injections;
    }

    /** Returns the steps of the workload that were not skipped. */
    public List<Object> steps() {
        return List.copyOf(steps.values());
    }

    List<Integer> stepNumbers() {
        return List.copyOf(steps.keySet());
    }

    /** Returns {@link Simulation#coverage()} at the end. */
    public Map<String, Boolean> coverage() {
        return coverage;
    }

    /** Returns {@link Simulation#warnings()} at the end. */
    public List<String> warnings() {
        return Stream.concat(ownWarnings.stream(), MissedFaults.describe(faultCounts).stream())
                .toList();
    }

    /** Is for the fuzzer, before it hands the outcome out. */
    Outcome withWarning(String warning) {
        ownWarnings.add(warning);
        return this;
    }

    /** Returns the warnings that are not about faults. */
    List<String> ownWarnings() {
        return ownWarnings;
    }

    Map<Fault, FaultCount> faultCounts() {
        return faultCounts;
    }

    boolean ranNewCode() {
        return ranNewCode;
    }

    long events() {
        return events;
    }

    /** Returns whether the run was stopped at the limit on events. */
    boolean isOverLimit() {
        return overLimit;
    }

    /** Returns the events, which {@link Fuzzer#run} does not record. */
    public Trace trace() {
        return trace;
    }

    /** Returns what went wrong, or "passed". */
    public String summary() {
        return failure == null ? "passed" : failure.summary();
    }

    /** Returns the summary, the workload, the faults, the last events and the digest, for a person to read. */
    public String report() {
        StringBuilder text = new StringBuilder(summary()).append("\n\n");
        text.append("Seed %s, profile %s, %s jitter, digest %016x\n"
                .formatted(
                        scenario.seed(),
                        scenario.profileName(),
                        scenario.schedule().jitter() ? "with" : "no",
                        digest));
        text.append("Faults: ")
                .append(injections.isEmpty() ? "none" : injections)
                .append('\n');
        List<Fault> withheld = faultCounts.keySet().stream()
                .filter(fault -> requireNonNull(faultCounts.get(fault)).withheld() > 0)
                .toList();
        if (!withheld.isEmpty()) {
            text.append("Withheld, as the retry count or timeout could not survive them: ")
                    .append(withheld)
                    .append('\n');
        }
        if (!steps.isEmpty()) {
            text.append("Workload, ").append(steps.size()).append(" of ");
            text.append(steps.size() + scenario.skippedSteps().size()).append(" steps:\n");
            steps.values().stream()
                    .limit(STEPS_SHOWN)
                    .forEach(step -> text.append("  ").append(step).append('\n'));
            text.append(steps.size() > STEPS_SHOWN ? "  ...\n" : "");
        }
        if (trace.size() > 0) {
            text.append("The last events, in virtual time:\n").append(trace.text(EVENTS_SHOWN));
        }
        return text.toString();
    }

    /** Returns what two runs must share to count as failing in the same way: the hazard, or the kind of exception. */
    String signature() {
        if (failure == null) {
            return "";
        }
        Throwable cause = failure.getCause();
        return cause != null
                ? cause.getClass().getName()
                : failure.hazard().map(Hazard::name).orElse(overLimit ? "endless" : "stall");
    }
}
