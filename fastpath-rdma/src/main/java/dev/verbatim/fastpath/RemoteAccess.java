package dev.verbatim.fastpath;

import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * Reads, writes and atomics on memory that a {@link Channel}'s peer has exposed. The peer's code takes no part.
 *
 * <p>One channel's accesses take effect in the order of the calls. They are not ordered against messages: complete a
 * write before sending word of it on the same channel. Until that word is delivered, the peer's processor may not see the data.
 * Local memory of any kind will do; what is small or cannot be registered is copied.
 * A handle that was revoked, or is another peer's, fails the channel. Every method throws:
 *
 * <ul>
 *   <li>{@code IndexOutOfBoundsException} for a range outside the remote memory;
 *   <li>{@code IllegalArgumentException} if the handle lacks the right, an atomic's word is not aligned to 8 bytes, or a
 *       destination is read-only;
 *   <li>{@link ChannelException} if the channel is closing or closed, or fails during the call;
 *   <li>{@link VerbsException} with {@code NOT_SUPPORTED} for an atomic on a device without them; if it waits, with {@code
 *       TIMED_OUT} or {@code INTERRUPTED}. Then either nothing was started or the channel is closed.
 * </ul>
 *
 * <p>The {@code try} forms return false if there is no room, and {@link EventHandler#onWritable} follows. Otherwise
 * {@link EventHandler#onAccessComplete} or {@link EventHandler#onOperationFailed} follows with their id, and until then the local
 * memory must be left alone.
 */
public interface RemoteAccess {
    /** Fills the destination with the remote bytes from an offset on. */
    void read(RemoteMemory remote, long offset, MemorySegment destination, Duration timeout);

    /** Writes the source to the remote memory at an offset, and returns when the peer's device has it. */
    void write(RemoteMemory remote, long offset, MemorySegment source, Duration timeout);

    /** Adds to a 64-bit word, and returns its old value. */
    long fetchAdd(RemoteMemory remote, long offset, long addend, Duration timeout);

    /** Replaces a 64-bit word if it holds the expected value, and returns its old value. */
    long compareSwap(RemoteMemory remote, long offset, long expected, long replacement, Duration timeout);

    /** Starts a {@link #read}. */
    @CheckReturnValue
    boolean tryRead(RemoteMemory remote, long offset, MemorySegment destination, long id);

    /** Starts a {@link #write}. */
    @CheckReturnValue
    boolean tryWrite(RemoteMemory remote, long offset, MemorySegment source, long id);

    /** Starts a {@link #fetchAdd}. */
    @CheckReturnValue
    boolean tryFetchAdd(RemoteMemory remote, long offset, long addend, long id);

    /** Starts a {@link #compareSwap}. */
    @CheckReturnValue
    boolean tryCompareSwap(RemoteMemory remote, long offset, long expected, long replacement, long id);
}
