package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;

/** Carries out the requests that reach a queue pair. */
sealed interface Responder permits ReliableResponder, UnreliableResponder, DatagramResponder {
    void onRequest(Packet packet);

    void stop();
}
