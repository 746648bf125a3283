package dev.verbatim.fastpath;

import java.lang.foreign.MemorySegment;
import net.openhft.chronicle.bytes.Bytes;

/**
 * A received message, read in place. This view is valid only inside the handler that it was given to; afterwards its
 * methods throw {@code IllegalStateException}. It is reused, except with {@linkplain dev.verbatim.verbs.Host#checksHazards() hazard checks},
 * which therefore catch every stale use.
 *
 * <p>Numbers are little-endian. A range outside the message is an {@code IndexOutOfBoundsException}.
 */
public interface Message {
    /** Returns the channel that it came on. */
    Channel channel();

    /** Returns the sender's tag. */
    int tag();

    /** Returns the number of bytes. */
    long length();

    /** Reads one byte. */
    byte getByte(long offset);

    /** Reads four bytes. */
    int getInt(long offset);

    /** Reads eight bytes. */
    long getLong(long offset);

    /** Copies part of the message to a segment. */
    void copyTo(long offset, MemorySegment destination, long destinationOffset, long length);

    /** Returns a copy. */
    byte[] toByteArray();

    /** Returns the bytes as a read-only segment. This allocates, and the segment must not outlive the message. */
    MemorySegment segment();

    /** Returns the bytes as a bounded Chronicle view, which ends with the message. Each call gives the same view. */
    Bytes<?> bytes();

    /**
     * Keeps the message beyond this view's life. Until the result is closed its packet counts against the channel's
     * window, so retaining many holds the sender back.
     */
    @CheckReturnValue
    RetainedMessage retain();
}
