package dev.verbatim.verbs.provider;

import java.util.Arrays;

/** A reused description of a request's id and local buffers, which is all that a receive has. Drivers only read it. */
public class WorkRequest {
    /** The id that its completion carries. */
    public long id;

    private int bufferCount;
    private long totalBytes;
    private long[] addresses = new long[1];
    private int[] lengths = new int[1];
    private int[] keys = new int[1];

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
        return addresses[buffer];
    }

    /** Returns a buffer's length, which is at least 1. */
    public final int length(int buffer) {
        return lengths[buffer];
    }

    /** Returns a buffer's lkey. */
    public final int localKey(int buffer) {
        return keys[buffer];
    }

    /** Drops all buffers. */
    public final void clearBuffers() {
        bufferCount = 0;
        totalBytes = 0;
    }

    /** Appends a buffer. */
    public final void addBuffer(long address, int length, int localKey) {
        if (bufferCount == addresses.length) {
            addresses = Arrays.copyOf(addresses, 2 * bufferCount);
            lengths = Arrays.copyOf(lengths, 2 * bufferCount);
            keys = Arrays.copyOf(keys, 2 * bufferCount);
        }
        addresses[bufferCount] = address;
        lengths[bufferCount] = length;
        keys[bufferCount++] = localKey;
        totalBytes += length;
    }

    /** Takes over the id and the buffers of another request. */
    public final void copyBuffersFrom(WorkRequest other) {
        id = other.id;
        clearBuffers();
        for (int buffer = 0; buffer < other.bufferCount; buffer++) {
            addBuffer(other.addresses[buffer], other.lengths[buffer], other.keys[buffer]);
        }
    }
}
