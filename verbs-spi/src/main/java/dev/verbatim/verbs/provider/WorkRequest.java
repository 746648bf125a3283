package dev.verbatim.verbs.provider;

import java.util.Arrays;

/** A reused description of a request's id and local buffers, which is all that a receive has. Drivers only read it. */
public class WorkRequest {
    private static final long[] NO_LONGS = {};
    private static final int[] NO_INTS = {};

    /** The id that its completion carries. */
    public long id;

    private int bufferCount;
    private long totalBytes;
    // Nearly every request has one buffer, which is kept out of the arrays.
    private long firstAddress;
    private int firstLength;
    private int firstKey;
    private long[] addresses = NO_LONGS;
    private int[] lengths = NO_INTS;
    private int[] keys = NO_INTS;

    /** Creates a request with no buffers. */
    public WorkRequest() {}

    /** Returns the number of buffers. */
    public final int bufferCount() {
        return bufferCount;
    }

    /** Returns the sum of the buffers' lengths. */
    public final long totalBytes() {
        return totalBytes;
    }

    /** Returns a buffer's address. */
    public final long address(int buffer) {
        return buffer == 0 ? firstAddress : addresses[buffer - 1];
    }

    /** Returns a buffer's length, which is at least 1. */
    public final int length(int buffer) {
        return buffer == 0 ? firstLength : lengths[buffer - 1];
    }

    /** Returns a buffer's lkey. */
    public final int localKey(int buffer) {
        return buffer == 0 ? firstKey : keys[buffer - 1];
    }

    /** Drops all buffers. */
    public final void clearBuffers() {
        bufferCount = 0;
        totalBytes = 0;
    }

    /** Replaces all buffers with one. */
    public final void setBuffer(long address, int length, int localKey) {
        firstAddress = address;
        firstLength = length;
        firstKey = localKey;
        bufferCount = 1;
        totalBytes = length;
    }

    /** Appends a buffer. */
    public final void addBuffer(long address, int length, int localKey) {
        if (bufferCount == 0) {
            setBuffer(address, length, localKey);
            return;
        }
        int index = bufferCount - 1;
        if (index == addresses.length) {
            addresses = Arrays.copyOf(addresses, 2 * bufferCount);
            lengths = Arrays.copyOf(lengths, 2 * bufferCount);
            keys = Arrays.copyOf(keys, 2 * bufferCount);
        }
        addresses[index] = address;
        lengths[index] = length;
        keys[index] = localKey;
        bufferCount++;
        totalBytes += length;
    }

    /** Takes over the id and the buffers of another request. */
    public final void copyBuffersFrom(WorkRequest other) {
        id = other.id;
        if (other.bufferCount == 1) {
            setBuffer(other.firstAddress, other.firstLength, other.firstKey);
            return;
        }
        clearBuffers();
        for (int buffer = 0; buffer < other.bufferCount; buffer++) {
            addBuffer(other.address(buffer), other.length(buffer), other.localKey(buffer));
        }
    }
}
