package dev.verbatim.sim.machine;

import dev.verbatim.sim.door.Agent;
import java.util.Optional;

/** Knows which simulation the calling thread belongs to, so that {@code Verbs.open()} does not escape from it. */
public final class SimulationScope {
    // Not inherited: a pool that a body happens to start may outlive the run, and serve other tests.
    private static final ScopedValue<Machine> MACHINE = ScopedValue.newInstance();
    private static final ScopedValue<Runnable> ON_ESCAPE = ScopedValue.newInstance();

    private SimulationScope() {}

    static void runOn(Machine machine, Runnable body) {
        ScopedValue.where(MACHINE, machine).run(body);
    }

    /** Runs an experiment, and tells if its own thread, which has no host, opens one outside the simulation. */
    public static void watch(ScopedValue.CallableOp<?, Throwable> experiment, Runnable onEscape) throws Throwable {
        ScopedValue.where(ON_ESCAPE, onEscape).call(experiment);
    }

    static Optional<Machine> machine() {
        return MACHINE.isBound()
                ? Optional.of(MACHINE.get())
                : Optional.ofNullable(Agent.INSTALLED).map(Agent::current).map(thread -> (Machine) thread.host());
    }

    static void escaping() {
        if (ON_ESCAPE.isBound()) {
            ON_ESCAPE.get().run();
        }
    }
}
