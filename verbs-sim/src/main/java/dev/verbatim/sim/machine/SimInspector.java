package dev.verbatim.sim.machine;

import dev.verbatim.sim.memory.Borrower;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.Loan;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.trace.Lines;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/** A machine's hazard checks and trace, as the libraries above verbs use them. */
record SimInspector(HostMemory host, Scheduler scheduler) implements Inspector {
    @Override
    public boolean isTracing() {
        return scheduler.journal.isOn();
    }

    @Override
    public void trace(String event) {
        scheduler.run(() -> scheduler.journal.note(host.name(), Note.Kind.OPERATION, event));
    }

    @Override
    public void note(String text) {
        scheduler.run(() -> scheduler.journal.note(host.name(), Note.Kind.PROGRAM, text));
    }

    @Override
    public CallSite callSite() {
        return scheduler.journal.callSite();
    }

    @Override
    public void raise(Hazard hazard, String description) {
        scheduler.run(() -> host.ledger().raise(hazard, description));
    }

    @Override
    public Watch watchSource(MemorySegment memory, Supplier<String> operation) {
        return watch(memory, false, operation);
    }

    @Override
    public Watch watchDestination(MemorySegment memory, Supplier<String> operation) {
        return watch(memory, true, operation);
    }

    private Watch watch(MemorySegment memory, boolean filled, Supplier<String> operation) {
        if (!scheduler.alarm.isOn() || !memory.scope().isAlive()) {
            return Watch.NONE;
        }
        Borrower.Operation borrower = new Borrower.Operation(operation, callSite());
        Loan loan = scheduler.call(() -> host.loans().ofOperation(memory, filled, borrower));
        return check -> scheduler.run(() -> loan.end(check));
    }

    @Override
    public String outstanding() {
        return scheduler.call(() -> Lines.indented(host.ledger().remarks()));
    }
}
