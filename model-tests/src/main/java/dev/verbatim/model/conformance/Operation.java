package dev.verbatim.model.conformance;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** The requests that move data, so that one rule can be tried on each. */
enum Operation {
    SEND(Opcode.SEND),
    SEND_IMM(Opcode.SEND),
    WRITE(Opcode.WRITE),
    WRITE_IMM(Opcode.WRITE),
    READ(Opcode.READ),
    FETCH_ADD(Opcode.FETCH_ADD),
    COMPARE_SWAP(Opcode.COMPARE_SWAP);

    final Opcode opcode;

    Operation(Opcode opcode) {
        this.opcode = opcode;
    }

    /** Returns the operations that the transport has. */
    static List<Operation> of(Transport transport) {
        return of(transport, _ -> true);
    }

    static List<Operation> of(Transport transport, Predicate<Operation> filter) {
        return Arrays.stream(values())
                .filter(operation -> operation.existsOn(transport) && filter.test(operation))
                .toList();
    }

    boolean existsOn(Transport transport) {
        return switch (transport) {
            case RC -> true;
            case UC -> !fetches();
            case UD -> !namesRemoteMemory();
        };
    }

    boolean namesRemoteMemory() {
        return opcode != Opcode.SEND;
    }

    boolean fetches() {
        return opcode.fetches();
    }

    boolean isAtomic() {
        return opcode.isAtomic();
    }

    boolean hasImmediate() {
        return this == SEND_IMM || this == WRITE_IMM;
    }

    boolean usesReceive() {
        return this == SEND || hasImmediate();
    }

    /** Returns the right that the responder's memory needs. */
    Access right() {
        return switch (this) {
            case SEND, SEND_IMM -> LOCAL_WRITE;
            case WRITE, WRITE_IMM -> REMOTE_WRITE;
            case READ -> REMOTE_READ;
            case FETCH_ADD, COMPARE_SWAP -> REMOTE_ATOMIC;
        };
    }

    /** Returns a length that fits in one packet. */
    int bytes() {
        return isAtomic() ? Long.BYTES : 64;
    }

    @Override
    public String toString() {
        return Catalog.label(this);
    }
}
