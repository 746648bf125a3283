package dev.verbatim.fastpath;

import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a {@link Channel}. A message is a tag of the user's choice and zero or more bytes.
 *
 * <p>A message of up to {@link #maxClaimBytes()} is copied. If the peer has no room for it yet it
 * waits in a bounded backlog, which only progress empties: keep polling, or {@link #flush}. A larger message moves
 * straight from its source, once the peer makes progress. Neither allocates in steady state, unless memory has to be
 * registered.
 *
 * <p>The bytes sent from a {@code ByteBuffer} or {@code Bytes} are the remaining ones, and its position does not move.
 * The forms without a timeout wait for {@link Setting#TIMEOUT}. Every send throws:
 *
 * <ul>
 *   <li>{@code IllegalArgumentException} for more than {@link #maxMessageBytes()};
 *   <li>{@code IllegalStateException} while a claim is open;
 *   <li>{@link ChannelException} if the channel is closing or closed, or fails during the call;
 *   <li>unless it is a {@code try} form, {@link VerbsException} with {@code TIMED_OUT} or {@code INTERRUPTED}. Then
 *       either nothing was sent or the channel is closed, and the source is free.
 * </ul>
 */
public interface MessageSender {
    /**
     * Returns the longest message: the smaller of the two ends' settings.
     *
     * @throws IllegalStateException if the peer has not answered
     */
    long maxMessageBytes();

    /**
     * Returns the longest message that fits one packet, and so the longest claim.
     *
     * @throws IllegalStateException if the peer has not answered
     */
    int maxClaimBytes();

    /** Sends part of a segment, and returns when the source may be reused. */
    void send(int tag, MemorySegment source, long offset, long length, Duration timeout);

    /** Sends a segment, and returns when it may be reused. */
    default void send(int tag, MemorySegment source, Duration timeout) {
        send(tag, source, 0, source.byteSize(), timeout);
    }

    /** Sends a segment, and returns when it may be reused. */
    void send(int tag, MemorySegment source);

    /** Sends an array, and returns when it may be reused. */
    void send(int tag, byte[] source, Duration timeout);

    /** Sends an array, and returns when it may be reused. */
    void send(int tag, byte[] source);

    /** Sends a buffer, and returns when it may be reused. */
    void send(int tag, ByteBuffer source, Duration timeout);

    /** Sends a buffer, and returns when it may be reused. */
    void send(int tag, ByteBuffer source);

    /** Sends Chronicle Bytes, always by copying, and returns when they may be reused. */
    void send(int tag, Bytes<?> source, Duration timeout);

    /** Sends Chronicle Bytes, always by copying, and returns when they may be reused. */
    void send(int tag, Bytes<?> source);

    /** Sends segments as one message, always by copying, and returns when they may be reused. */
    default void sendGathered(int tag, List<MemorySegment> parts, Duration timeout) {
        throw new UnsupportedOperationException(getClass() + " lacks sendGathered");
    }

    /** Sends segments as one message if there is room, always by copying. The list itself may be reused at once. */
    @CheckReturnValue
    default SendResult trySendGathered(int tag, List<MemorySegment> parts, long id) {
        throw new UnsupportedOperationException(getClass() + " lacks trySendGathered");
    }

    /**
     * Sends part of a segment if there is room. It neither waits nor makes progress.
     *
     * @param id any number; it comes back in the event that ends a {@link SendResult#PENDING} send
     */
    @CheckReturnValue
    SendResult trySend(int tag, MemorySegment source, long offset, long length, long id);

    /** Sends a segment if there is room, with an id of 0. */
    @CheckReturnValue
    default SendResult trySend(int tag, MemorySegment source) {
        return trySend(tag, source, 0, source.byteSize(), 0);
    }

    /** Sends a segment if there is room. */
    @CheckReturnValue
    default SendResult trySend(int tag, MemorySegment source, long id) {
        return trySend(tag, source, 0, source.byteSize(), id);
    }

    /** Sends an array if there is room. */
    @CheckReturnValue
    SendResult trySend(int tag, byte[] source, long id);

    /** Sends a buffer if there is room. */
    @CheckReturnValue
    SendResult trySend(int tag, ByteBuffer source, long id);

    /** Sends Chronicle Bytes if there is room. */
    @CheckReturnValue
    SendResult trySend(int tag, Bytes<?> source, long id);

    /**
     * Reserves room for a message, to be written in place. One claim is open at a time.
     *
     * @return null if there is no room; {@link EventHandler#onWritable} follows
     * @throws IllegalArgumentException if the length is negative or above {@link #maxClaimBytes()}
     */
    @CheckReturnValue
    @Nullable
    Claim tryClaim(int tag, int length);

    /** Does as {@link #tryClaim} does, but waits for room. */
    Claim claim(int tag, int length, Duration timeout);

    /** Returns whether all messages have been handed to the device, so that they arrive without further progress here. */
    boolean isFlushed();

    /**
     * Waits until {@link #isFlushed()}.
     *
     * @throws ChannelException if the channel fails first
     * @throws VerbsException {@code TIMED_OUT} or {@code INTERRUPTED}; the channel stays as it was
     */
    void flush(Duration timeout);
}
