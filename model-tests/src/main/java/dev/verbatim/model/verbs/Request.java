package dev.verbatim.model.verbs;

import dev.verbatim.verbs.Opcode;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A SEND, WRITE, READ or atomic.
 *
 * @param opcode what it does
 * @param buffers its scatter list, whose entries do not overlap
 * @param target the peer's memory, as long as all the buffers together; a SEND ignores it
 * @param traits how it differs from the plainest request
 * @param operand the addend, the replacement, the immediate data, and the seed of inline data
 */
public record Request(Opcode opcode, List<Buffer> buffers, Buffer target, Set<Trait> traits, long operand) {
    /** A variation of a request. One that the opcode or the transport cannot have is ignored. */
    public enum Trait {
        SIGNALED,
        FENCE,
        INLINE,
        IMMEDIATE,
        /** Aims at the slot of the peer's window, with the window's key. */
        THROUGH_WINDOW,
        /** Makes a SEND invalidate the peer's window. */
        INVALIDATING,
        /** Makes a compare-and-swap expect the word that is there. */
        MATCHING,
        WRONG_QUEUE_KEY
    }

    /** Copies the collections. */
    public Request {
        buffers = List.copyOf(buffers);
        traits = Collections.unmodifiableSet(traits.isEmpty() ? EnumSet.noneOf(Trait.class) : EnumSet.copyOf(traits));
    }

    boolean is(Trait trait) {
        return traits.contains(trait);
    }

    int length() {
        return Buffer.totalBytes(buffers);
    }

    boolean usesReceive() {
        return opcode == Opcode.SEND || is(Trait.IMMEDIATE);
    }

    /** Returns whether it may change the responder's memory with no completion there. */
    boolean storesUnannounced() {
        return opcode != Opcode.READ && !usesReceive();
    }

    byte[] inlineData() {
        byte[] data = new byte[length()];
        new SplittableRandom(operand).nextBytes(data);
        return data;
    }

    @Override
    public String toString() {
        return opcode + " " + buffers + (opcode == Opcode.SEND ? "" : " at " + target) + " " + traits;
    }
}
