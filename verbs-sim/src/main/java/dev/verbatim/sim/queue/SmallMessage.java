package dev.verbatim.sim.queue;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.provider.CompletionEntry;
import org.jspecify.annotations.Nullable;

/** A SEND that fits into its completion. ConnectX carries it there, and the poll copies it to its buffer with no check of the key. */
final class SmallMessage {
    static final int MAX_BYTES = 32;

    private final byte[] bytes = new byte[MAX_BYTES];
    private @Nullable SimRegion region;
    private long address;

    /** 0 if the device has placed it, and only the buffer's lifetime is watched. */
    private int count;

    void set(SimRegion buffer, long bufferAddress, byte[] payload, int heldBytes) {
        region = buffer;
        address = bufferAddress;
        count = heldBytes;
        System.arraycopy(payload, 0, bytes, 0, count);
    }

    boolean isSet() {
        return region != null;
    }

    void takeOver(SmallMessage other) {
        set(requireNonNull(other.region), other.address, other.bytes, other.count);
        other.forget();
    }

    void forget() {
        region = null;
    }

    void deliver(CompletionEntry completion) {
        if (region != null && region.isUsable()) {
            region.writeAsProgram(address, bytes, count);
        } else if (region != null) {
            region.raise(
                    Hazard.MEMORY_RELEASED,
                    "the buffer of RECEIVE " + completion.id + " on queue pair " + completion.queuePairNumber
                            + " was released before its completion was polled."
                            + " Some devices copy a small message there during the poll; first poll, or close the queue pair");
        }
        forget();
    }
}
