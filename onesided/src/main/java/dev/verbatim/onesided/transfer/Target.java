package dev.verbatim.onesided.transfer;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of a window, and the way to its bytes. This is all that tells the kinds of window apart.
 *
 * @param keys for each HCA if it is wholly pinned; null if they come from firehoses
 * @param mapped its memory, if this process can reach that directly
 */
public record Target(
        int rank,
        long window,
        long bytes,
        boolean writable,
        boolean takesAtomics,
        @Nullable List<RemoteRegion> keys,
        @Nullable MemorySegment mapped) {

    public Target mappedAt(MemorySegment memory) {
        return new Target(rank, window, bytes, writable, takesAtomics, keys, memory);
    }

    /** Throws unless an operation may be aimed at a range. */
    void check(AccessKind kind, long offset, long length) {
        if (offset < 0 || length > bytes - offset) {
            throw new IndexOutOfBoundsException(Operation.name(kind) + " of " + length + " bytes at offset " + offset
                    + " does not fit the " + bytes + " bytes that rank " + rank + " has in the window");
        }
        if (kind.stores() && !writable) {
            throw new IllegalArgumentException(
                    Operation.name(kind) + " cannot change the read-only memory of rank " + rank);
        }
        if (kind.isAtomic() && offset % Long.BYTES != 0) {
            throw new IllegalArgumentException(
                    Operation.name(kind) + " needs an offset that is a multiple of 8, not " + offset);
        }
        if (kind.isAtomic() && !takesAtomics) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_SUPPORTED,
                    Operation.name(kind) + " needs devices with atomics, both here and at rank " + rank);
        }
    }
}
