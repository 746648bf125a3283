package dev.verbatim.sim.machine;

import dev.verbatim.sim.door.Door;
import dev.verbatim.sim.memory.Borrower;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.Loan;
import dev.verbatim.sim.memory.Loans;
import dev.verbatim.sim.schedule.Ending;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.schedule.ThreadKilled;
import dev.verbatim.sim.trace.Lines;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.inspect.TaskMonitor;
import dev.verbatim.verbs.provider.HostRuntime;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A machine's hazard checks, trace and verdict, as the layers above the drivers reach them. */
record SimInspector(Machine machine, HostMemory host, Scheduler scheduler)
        implements Inspector, TaskMonitor, Door.Source {
    @Override
    public Door door() {
        return new MachineDoor(machine, machine.cluster, (HandOffScheduler) scheduler);
    }

    @Override
    public boolean runsCallingThread() {
        return SimulationScope.machine().isPresent();
    }

    @Override
    public boolean isTracing() {
        return scheduler.recorder.isOn();
    }

    @Override
    public void trace(String event) {
        scheduler.run(() -> scheduler.recorder.note(host.name(), Note.Kind.OPERATION, event));
    }

    @Override
    public void note(String text) {
        scheduler.run(() -> scheduler.recorder.note(host.name(), Note.Kind.PROGRAM, text));
    }

    @Override
    public CallSite callSite() {
        return scheduler.recorder.callSite();
    }

    @Override
    public void raise(Hazard hazard, String description) {
        scheduler.run(() -> host.resources().raise(hazard, description));
    }

    @Override
    public Watch watchSource(MemorySegment memory, Supplier<String> operation) {
        return watch(memory, false, operation);
    }

    @Override
    public Watch watchDestination(MemorySegment memory, Supplier<String> operation) {
        return watch(memory, true, operation);
    }

    @Override
    public Watch watchReleased(MemorySegment memory, Supplier<String> name, Object history) {
        return watch(new Loans.Release(memory, false, name, history));
    }

    @Override
    public Watch watchReleasedRegions(MemorySegment registered, Supplier<String> name, Object history) {
        return watch(new Loans.Release(registered, true, name, history));
    }

    private Watch watch(Loans.Release release) {
        Runnable end = scheduler.call(() -> host.loans().forbid(release));
        return _ -> scheduler.run(end);
    }

    private Watch watch(MemorySegment memory, boolean filled, Supplier<String> operation) {
        if (!scheduler.hazardReporter.isOn() || !memory.scope().isAlive()) {
            return Watch.NONE;
        }
        Borrower.Operation borrower = new Borrower.Operation(operation, callSite());
        Loan loan = scheduler.call(() -> host.loans().ofOperation(memory, filled, borrower));
        return check -> scheduler.run(() -> loan.end(check));
    }

    @Override
    public String outstanding() {
        return scheduler.call(() -> Lines.indented(host.resources().remarks(true)));
    }

    @Override
    public Lock newJoinLock(HostRuntime runtime) {
        return scheduler instanceof HandOffScheduler handOff
                ? handOff.newQuietLock(host.activity())
                : runtime.newLock();
    }

    @Override
    public Runnable onFailure(String task, Throwable thrown) {
        return scheduler instanceof HandOffScheduler handOff
                ? handOff.report(Ending.Kind.TASK, thrown)
                : TaskMonitor.LOGGING.onFailure(task, thrown);
    }

    @Override
    public @Nullable Error whyAbandoned(String task) {
        return host.activity().isDown() ? new ThreadKilled(task) : null;
    }
}
