package dev.verbatim.sim.fabric;

import dev.verbatim.sim.memory.Protection;
import org.jspecify.annotations.Nullable;

/** The device behind a port. */
public interface Terminal {
    void receive(Packet packet, int port);

    /** Lets hazard checks look at the memory that a queue pair serves. */
    @Nullable
    Protection protectionOf(int queuePairNumber);
}
