package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.inspect.CallSite;
import java.util.function.Supplier;

/** What has borrowed a buffer from the program, as a hazard report names it. */
public sealed interface Borrower {
    /**
     * A posted request.
     *
     * @param queuePairNumber its queue pair, or {@link #SHARED_QUEUE}
     */
    record Request(String host, int queuePairNumber, Opcode opcode, long id, CallSite site) implements Borrower {
        public static final int SHARED_QUEUE = 0;

        @Override
        public String toString() {
            String queue = queuePairNumber == SHARED_QUEUE ? "a shared receive queue" : "queue pair " + queuePairNumber;
            return opcode + " " + id + " on " + queue + " of " + host + ", posted" + site;
        }
    }

    /** An operation of a library above verbs. */
    record Operation(Supplier<String> name, CallSite site) implements Borrower {
        @Override
        public String toString() {
            return name.get() + ", started" + site;
        }
    }
}
