package dev.verbatim.model.conformance;

import static dev.verbatim.verbs.VerbsException.Reason.INTERRUPTED;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.VerbsException;
import java.util.List;
import java.util.function.Consumer;

/** One situation and its legal outcomes. It bounds each of its waits, and closes all that it opens. */
public final class ConformanceCase {
    private final String name;
    private final Source source;
    private final Consumer<Rig> body;

    ConformanceCase(String name, Source source, Consumer<Rig> body) {
        this.name = name;
        this.source = source;
        this.body = body;
    }

    /** Returns the unique name, such as {@code rc/rkey_stale/read}: a transport or topic, a scenario, a variant. */
    public String name() {
        return name;
    }

    /** Returns where the expectation comes from. */
    public Source source() {
        return source;
    }

    /**
     * Runs the case. What the provider throws becomes a failed result.
     *
     * @throws VerbsException {@code INTERRUPTED}
     */
    public CaseResult run(Device device) {
        return run(device, Vendors.deviationsOf(device.info()));
    }

    CaseResult run(Device device, List<Deviation> known) {
        OutcomeChecker judge = new OutcomeChecker(name, known);
        try (Rig rig = new Rig(device, judge)) {
            body.accept(rig);
        } catch (RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new VerbsException(INTERRUPTED, "interrupted in the case " + name, e);
            }
            judge.endedBy(e);
        }
        return judge.result(source);
    }

    @Override
    public String toString() {
        return name;
    }
}
