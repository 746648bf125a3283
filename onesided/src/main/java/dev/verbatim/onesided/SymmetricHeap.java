package dev.verbatim.onesided;

import dev.verbatim.onesided.heap.FreedBlocks;
import dev.verbatim.onesided.heap.HeapSpace;
import dev.verbatim.onesided.rank.Rank;
import dev.verbatim.onesided.rank.WindowState;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A window of one size on all ranks, from which they allocate together. A block has the same offset on every rank.
 *
 * {@snippet :
 * long counter = heap.allocate(Long.BYTES);
 * heap.fetchAdd(0, counter, 1);
 * }
 *
 * <p>Accesses are checked against the heap, not against its blocks. A simulation reports the use of a freed block.
 */
public final class SymmetricHeap extends Window {
    private final HeapSpace space;
    private final @Nullable FreedBlocks freed;

    SymmetricHeap(Rank self, WindowState state) {
        super(self, state);
        space = new HeapSpace(state.memory().byteSize());
        freed = self.host.checksHazards() ? state.watchBlocks() : null;
    }

    /** Allocates a block that is aligned for atomics. */
    public long allocate(long bytes) {
        return allocate(bytes, Long.BYTES);
    }

    /**
     * Allocates a zeroed block on every rank, and returns its offset. This is collective, with the same arguments on all.
     *
     * @throws IllegalArgumentException unless the size is positive and the alignment a power of two up to 4096
     * @throws VerbsException {@code OUT_OF_RESOURCES} if the heap has no such room
     */
    public long allocate(long bytes, long alignment) {
        try (var _ = self.guard.enter()) {
            MemorySegment memory = local();
            self.collectives.agree("allocate(" + bytes + ", " + alignment + ") in " + this, () -> {
                long start = space.find(bytes, alignment);
                if (freed != null) {
                    freed.reclaim(start, start + bytes);
                }
                memory.asSlice(start, bytes).fill((byte) 0);
            });
            long offset = space.find(bytes, alignment);
            space.take(offset, bytes);
            return offset;
        }
    }

    /**
     * Waits until the operations of all ranks are complete, and frees a block. This is collective.
     *
     * @throws IllegalArgumentException if no block starts at the offset
     */
    public void free(long offset) {
        try (var _ = self.guard.enter()) {
            state.checkOpen();
            self.collectives.agree("free(" + offset + ") in " + this, () -> {
                self.waits.fence(Transfers.ALL);
                space.requireBlock(offset);
            });
            long bytes = space.free(offset);
            if (freed != null) {
                freed.add(offset, bytes);
            }
        }
    }

    /** Returns whether puts and gets reach a rank by plain copies. Atomics always go through the device. */
    public boolean isSharedWith(int rank) {
        return state.target(rank).mapped() != null;
    }
}
