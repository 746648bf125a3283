package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.sim.door.Agent;
import dev.verbatim.sim.door.SimulatedThread;
import org.jspecify.annotations.Nullable;

/** The agent, as the simulator knows it. */
public final class SimulatorAgent implements Agent {
    @Override
    public Witness follow(long seed) {
        return new World(seed);
    }

    @Override
    public @Nullable SimulatedThread current() {
        return Hooks.self() instanceof ProgramThread self ? self.door : null;
    }
}
