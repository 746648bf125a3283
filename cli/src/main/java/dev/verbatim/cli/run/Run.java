package dev.verbatim.cli.run;

import dev.verbatim.linux.NativeProgram;
import dev.verbatim.linux.NativePrograms;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.verbs.Hazard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Carries out a plan once, in a simulation of its own. */
public final class Run {
    /** For the others to notice that one command has failed, and to say so. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    /** For what the commands have left running in the background. */
    private static final Duration AFTER_SUCCESS = Duration.ofSeconds(1);

    private static final int SAVED_EVENTS = 200_000;
    private static final int SHOWN_EVENTS = 16;

    private final RunPlan plan;
    private final boolean quiet;
    private final Simulation simulation;
    private final NativePrograms programs;
    private final List<NativeProgram> started = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final long startNanos = System.nanoTime();
    private int status;
    private String failure = "";
    private String signature = "";
    private long digest;

    private Run(RunPlan plan, boolean quiet, Simulation simulation, NativePrograms programs) {
        this.plan = plan;
        this.quiet = quiet;
        this.simulation = simulation;
        this.programs = programs;
    }

    /**
     * Runs the commands to their end.
     *
     * @param traced whether to keep a long trace
     * @param quiet whether to give the commands no input, and to drop their output
     * @param onHazard takes the hazards that are only warned of
     */
    public static RunResult of(RunPlan plan, boolean traced, boolean quiet, NativePrograms.HazardHandler onHazard) {
        try (Simulation simulation = Simulation.builder()
                        .seed(plan.seed())
                        .faults(plan.faults().faults())
                        .hazardChecks(plan.hazards() != RunPlan.Hazards.OFF)
                        .traceEvents(traced ? SAVED_EVENTS : plan.hazards() == RunPlan.Hazards.FAIL ? SHOWN_EVENTS : 0)
                        .build();
                NativePrograms programs =
                        plan.lockstep() ? NativePrograms.inLockstep(simulation) : NativePrograms.on(simulation)) {
            simulation.waive(plan.waived().toArray(Hazard[]::new));
            if (plan.hazards() == RunPlan.Hazards.WARN) {
                programs.onHazard(onHazard);
            }
            return new Run(plan, quiet, simulation, programs).run();
        }
    }

    private RunResult run() {
        for (int index = 0; index < plan.commands().size(); index++) {
            simulation.addHost(host(index), plan.profile(), plan.devices());
        }
        try {
            startAll();
            if (!programs.runUntil(() -> hasFailed() || haveEnded(), timeLeft())) {
                fail(RunResult.TIMED_OUT, "time-out", describeTimeOut());
            } else if (hasFailed()) {
                programs.runUntil(this::haveEnded, Collections.min(List.of(AFTER_FAILURE, timeLeft())));
            } else {
                programs.runUntil(() -> started.stream().noneMatch(NativeProgram::isAlive), AFTER_SUCCESS);
                digest = programs.digest();
            }
        } catch (SimulationException found) {
            // A seed alone does not run these programs again, as its last line would have it.
            String report = String.valueOf(found.getMessage()).replaceFirst("\nSeed .*\\s*$", "");
            fail(1, found.hazard().map(Hazard::name).orElse("simulation"), report);
        }
        List<RunResult.Ending> endings =
                IntStream.range(0, started.size()).mapToObj(this::ending).toList();
        for (NativeProgram program : started) {
            program.warnings().forEach(warning -> warnings.add(program + ": " + warning));
            if (status == 0 && program.isAlive()) {
                warnings.add(program + " left processes running, which were killed: " + program.kill());
            }
        }
        return new RunResult(
                plan,
                status,
                failure,
                signature,
                digest,
                simulation.injections(),
                endings,
                warnings,
                simulation.warnings(),
                simulation.trace());
    }

    private void startAll() {
        for (List<String> command : plan.commands()) {
            if (!started.isEmpty()) {
                if (!plan.start().await(programs, started, timeLeft())
                        && timeLeft().isPositive()) {
                    warnings.add(started.getLast() + " never seemed idle, so the next command was started all the same;"
                            + " --wait-for sets another rule");
                }
                if (hasFailed() || !timeLeft().isPositive()) {
                    return;
                }
            }
            started.add(programs.start(host(started.size()), builder(command)));
        }
    }

    private ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        // The launcher gives the JVM a locale in which it keeps arguments whole.
        String locale = System.getProperty("launcher.locale");
        if (locale != null) {
            builder.environment().compute("LC_ALL", (_, _) -> locale.isEmpty() ? null : locale);
        }
        return quiet
                ? builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectErrorStream(true)
                : builder.inheritIO();
    }

    private static String host(int index) {
        return "host" + index;
    }

    private boolean hasFailed() {
        for (NativeProgram program : started) {
            int own = program.status().orElse(0);
            if (own != 0 && status == 0) {
                fail(own, program + " " + own, program + " ended with status " + own);
                simulation.note(host(started.indexOf(program)), failure);
            }
        }
        return status != 0;
    }

    private boolean haveEnded() {
        return (status != 0 || started.size() == plan.commands().size())
                && started.stream().allMatch(program -> program.status().isPresent());
    }

    private String describeTimeOut() {
        StringBuilder text = new StringBuilder("the time-out passed while these ran: "
                + started.stream().filter(program -> program.status().isEmpty()).toList());
        if (started.size() < plan.commands().size()) {
            text.append("\n  " + host(started.size()) + " had not been started; it waited for: "
                    + plan.start().text());
        }
        started.forEach(
                program -> program.queues().forEach(queue -> text.append("\n  ").append(queue)));
        return text.toString();
    }

    private void fail(int exitStatus, String kind, String what) {
        if (status == 0) {
            status = exitStatus;
            signature = kind;
            failure = what;
            digest = programs.digest();
        }
    }

    private RunResult.Ending ending(int index) {
        NativeProgram program = started.get(index);
        return new RunResult.Ending(
                host(index), plan.commands().get(index), program.status(), program.calls(), program.errors());
    }

    private Duration timeLeft() {
        return plan.timeout().minusNanos(System.nanoTime() - startNanos);
    }
}
