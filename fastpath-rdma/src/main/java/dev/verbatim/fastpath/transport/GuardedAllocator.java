package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.Allocator;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Turns whatever a user's allocator throws into a shortage. It is called amid progress, which can survive only that. */
final class GuardedAllocator implements Allocator {
    private final Allocator allocator;

    private GuardedAllocator(Allocator allocator) {
        this.allocator = allocator;
    }

    /** Leaves the standard allocator as it is, since its memory is known to need no zeroing. */
    static Allocator around(Allocator allocator) {
        return allocator.equals(Allocator.standard()) ? allocator : new GuardedAllocator(allocator);
    }

    @Override
    public MemorySegment allocate(Arena arena, long bytes) throws IOException {
        try {
            return requireNonNull(allocator.allocate(arena, bytes), "the allocator returned null");
        } catch (IOException | OutOfMemoryError shortage) {
            throw shortage;
        } catch (Throwable thrown) {
            throw new IOException("the allocator threw " + thrown, thrown);
        }
    }
}
