package dev.verbatim.sim.fabric;

import dev.verbatim.verbs.provider.QueuePairDriver;
import org.jspecify.annotations.Nullable;

/** The device behind a port. */
public interface PacketReceiver {
    void receive(Packet packet, int port);

    /** Brings all that it has received into memory. */
    void landWrites();

    /** Lets hazard checks and faults look at the far end of a connection, which no real device could. */
    @Nullable
    QueuePairDriver queuePair(int queuePairNumber);
}
