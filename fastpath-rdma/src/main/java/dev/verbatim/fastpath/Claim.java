package dev.verbatim.fastpath;

import java.lang.foreign.MemorySegment;
import net.openhft.chronicle.bytes.Bytes;

/**
 * Room for one outgoing message. Fill it, then commit or abort; after that its methods throw {@code
 * IllegalStateException}. It is reused as a {@link Message} is. Bytes that were not written are unspecified.
 *
 * {@snippet :
 * try (Claim claim = channel.claim(tag, 16, timeout)) {
 *     claim.bytes().writeLong(key).writeLong(value);
 *     claim.commit();
 * }
 * }
 *
 * <p>Numbers are little-endian. A range outside the claim is an {@code IndexOutOfBoundsException}.
 */
public interface Claim extends AutoCloseable {
    /** Returns the number of bytes claimed. */
    int length();

    /** Writes one byte. */
    Claim putByte(int offset, byte value);

    /** Writes four bytes. */
    Claim putInt(int offset, int value);

    /** Writes eight bytes. */
    Claim putLong(int offset, long value);

    /** Copies part of a segment in. */
    Claim put(int offset, MemorySegment source, long sourceOffset, int length);

    /** Returns the room as a segment. This allocates, and the segment must not outlive the claim. */
    MemorySegment segment();

    /** Returns the room as a bounded, empty Chronicle view, which ends with the claim. */
    Bytes<?> bytes();

    /**
     * Sends all the bytes claimed, however many were written; {@link #commit(int)} sends fewer.
     *
     * @throws ChannelException if the channel has failed meanwhile
     */
    default void commit() {
        commit(length());
    }

    /** Does as {@link #commit()} does, with only the first bytes. */
    void commit(int length);

    /** Gives the room back and sends nothing. */
    void abort();

    /** Aborts, unless the claim has ended. */
    @Override
    void close();
}
