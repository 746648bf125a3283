package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.inspect.CallSite;

/**
 * A posted request, as a hazard report names it.
 *
 * @param queuePairNumber its queue pair, or {@link #SHARED_QUEUE}
 */
public record Borrower(String host, int queuePairNumber, Opcode opcode, long id, CallSite site) {
    public static final int SHARED_QUEUE = 0;

    @Override
    public String toString() {
        String queue = queuePairNumber == SHARED_QUEUE ? "a shared receive queue" : "queue pair " + queuePairNumber;
        return opcode + " " + id + " on " + queue + " of " + host + ", posted" + site;
    }
}
