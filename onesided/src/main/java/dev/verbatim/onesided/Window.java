package dev.verbatim.onesided;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.onesided.rank.Rank;
import dev.verbatim.onesided.rank.WindowState;
import dev.verbatim.onesided.transfer.Target;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * Memory on every rank that all ranks can reach, addressed by rank and offset. A rank may address itself.
 *
 * <p><b>Completion.</b> An operation is complete when it has taken effect at the target and its local memory is free
 * again. A {@code start} method returns a handle for {@link OneSided#await} or {@link OneSided#test}, which needs no
 * closing; until the operation has ended, its local memory must be left alone. The other methods return when it is
 * complete. Local memory of any kind and size will do.
 *
 * <p><b>Order.</b> One rank's operations on the same bytes of a window take effect in the order of the calls. Nothing else
 * is ordered, not even the bytes within one put, until a completion, fence, barrier or unlock orders it.
 *
 * <p><b>Atomics</b> work on aligned 64-bit words, and are atomic with each other only: not with puts, gets or the owner's
 * own loads and stores.
 *
 * <p>Every access throws:
 *
 * <ul>
 *   <li>{@code IndexOutOfBoundsException} for a range outside the rank's part of the window or outside the local memory;
 *   <li>{@code IllegalArgumentException} for a rank that does not exist, a word that is not aligned, or a store to
 *       read-only memory at either end;
 *   <li>{@code IllegalStateException} if the window or the local memory has been freed;
 *   <li>{@code WrongThreadException} if the local memory is confined to another thread;
 *   <li>{@link VerbsException} if the rank is {@linkplain OneSided lost}; with {@code NOT_SUPPORTED} for an atomic on
 *       devices without them; with {@code PIN_LIMIT} or {@code BAD_MEMORY} if the rank cannot pin the range, which harms no
 *       later operation. An operation that fails may have taken effect in part.
 * </ul>
 *
 * <p>Starting waits only if {@link OneSidedConfig#maxPending} operations are pending. If that wait is interrupted or times
 * out, or all of them have failed unnoticed, it throws and starts nothing.
 */
public sealed class Window implements AutoCloseable permits SymmetricHeap {
    final Rank self;
    final WindowState state;

    Window(Rank self, WindowState state) {
        this.self = self;
        this.state = state;
    }

    /** Returns this rank's part, for plain loads and stores. */
    public final MemorySegment local() {
        return state.memory();
    }

    /** Returns the size of a rank's part. */
    public final long byteSize(int rank) {
        return state.target(rank).bytes();
    }

    /** Copies a segment to an offset of a rank. */
    public final void put(int rank, long offset, MemorySegment source) {
        put(rank, offset, source, 0, source.byteSize());
    }

    /** Copies part of a segment to an offset of a rank. */
    public final void put(int rank, long offset, MemorySegment source, long sourceOffset, long length) {
        try (var _ = self.guard.enter()) {
            self.waits.await(startPut(rank, offset, source, sourceOffset, length));
        }
    }

    /** Starts a put of a whole segment. */
    public final long startPut(int rank, long offset, MemorySegment source) {
        return startPut(rank, offset, source, 0, source.byteSize());
    }

    /** Starts a put of part of a segment. */
    public final long startPut(int rank, long offset, MemorySegment source, long sourceOffset, long length) {
        try (var _ = self.guard.enter()) {
            return self.waits.start(
                    AccessKind.WRITE, state.target(rank, offset, length), offset, source, sourceOffset, length);
        }
    }

    /** Fills a segment from an offset of a rank. */
    public final void get(int rank, long offset, MemorySegment destination) {
        get(rank, offset, destination, 0, destination.byteSize());
    }

    /** Fills part of a segment from an offset of a rank. */
    public final void get(int rank, long offset, MemorySegment destination, long destinationOffset, long length) {
        try (var _ = self.guard.enter()) {
            self.waits.await(startGet(rank, offset, destination, destinationOffset, length));
        }
    }

    /** Starts a get into a whole segment. */
    public final long startGet(int rank, long offset, MemorySegment destination) {
        return startGet(rank, offset, destination, 0, destination.byteSize());
    }

    /** Starts a get into part of a segment. */
    public final long startGet(int rank, long offset, MemorySegment destination, long destinationOffset, long length) {
        try (var _ = self.guard.enter()) {
            return self.waits.start(
                    AccessKind.READ,
                    state.target(rank, offset, length),
                    offset,
                    destination,
                    destinationOffset,
                    length);
        }
    }

    /** Adds to a word, and returns its old value. */
    public final long fetchAdd(int rank, long offset, long addend) {
        try (var _ = self.guard.enter()) {
            return self.waits.atomic(AccessKind.FETCH_ADD, word(rank, offset), offset, addend, 0);
        }
    }

    /** Starts a {@link #fetchAdd}. The old value goes to the first 8 bytes of {@code result}. */
    public final long startFetchAdd(int rank, long offset, long addend, MemorySegment result) {
        try (var _ = self.guard.enter()) {
            return self.waits.startAtomic(AccessKind.FETCH_ADD, word(rank, offset), offset, addend, 0, result);
        }
    }

    /** Replaces a word if it holds the expected value, and returns its old value. */
    public final long compareSwap(int rank, long offset, long expected, long replacement) {
        try (var _ = self.guard.enter()) {
            return self.waits.atomic(AccessKind.COMPARE_SWAP, word(rank, offset), offset, expected, replacement);
        }
    }

    /** Starts a {@link #compareSwap}. The old value goes to the first 8 bytes of {@code result}. */
    public final long startCompareSwap(int rank, long offset, long expected, long replacement, MemorySegment result) {
        try (var _ = self.guard.enter()) {
            return self.waits.startAtomic(
                    AccessKind.COMPARE_SWAP, word(rank, offset), offset, expected, replacement, result);
        }
    }

    /** Takes a lock, waiting for at most the {@linkplain OneSidedConfig#timeout timeout}. */
    public final void lock(int rank, long offset) {
        lock(rank, offset, self.settings.timeout());
    }

    /**
     * Takes the lock that is the word at an offset of a rank: 0 when free, and else the holder's rank plus one. Waiting
     * ranks back off at random, and are served in no particular order.
     *
     * @throws VerbsException {@code TIMED_OUT} if it stayed taken, which cuts off nobody; with the reason of the loss if its
     *     holder is lost
     * @throws IllegalStateException if this rank holds it already, or the word holds something else
     */
    public final void lock(int rank, long offset, Duration timeout) {
        try (var _ = self.guard.enter()) {
            self.locks.lock(word(rank, offset), offset, timeout);
        }
    }

    /** Takes a lock if it is free, which costs one atomic. It throws as {@link #lock(int, long, Duration)} does. */
    public final boolean tryLock(int rank, long offset) {
        try (var _ = self.guard.enter()) {
            return self.locks.tryLock(word(rank, offset), offset);
        }
    }

    /**
     * Waits until all of this rank's operations have ended, on every rank and window, and then releases a lock. If one of
     * them failed, that is thrown after the release.
     *
     * @throws IllegalStateException if this rank does not hold it
     */
    public final void unlock(int rank, long offset) {
        try (var _ = self.guard.enter()) {
            self.locks.unlock(word(rank, offset), offset);
        }
    }

    /**
     * Waits until the operations of all ranks are complete, and frees the window. This is collective. The window is freed
     * here even if it throws, unless that is because the ranks' calls did not match. Closing twice is harmless.
     */
    @Override
    public final void close() {
        try (var _ = self.guard.enter()) {
            state.free();
        }
    }

    @Override
    public final String toString() {
        return "window " + state.id();
    }

    private Target word(int rank, long offset) {
        return state.target(rank, offset, Long.BYTES);
    }
}
