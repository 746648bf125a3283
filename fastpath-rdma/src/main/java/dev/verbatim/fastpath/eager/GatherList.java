package dev.verbatim.fastpath.eager;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Segments that are read as one. */
public final class GatherList {
    /** None is empty. */
    final MemorySegment[] parts;

    /** Where each part starts, and then where the last ends. */
    private final long[] starts;

    public GatherList(List<MemorySegment> given) {
        MemorySegment[] kept = new MemorySegment[given.size()];
        starts = new long[kept.length + 1];
        int count = 0;
        for (MemorySegment part : given) {
            if (part.byteSize() > 0) {
                kept[count] = part;
                starts[count + 1] = Math.addExact(starts[count], part.byteSize());
                count++;
            }
        }
        parts = count == kept.length ? kept : Arrays.copyOf(kept, count);
    }

    public long length() {
        return starts[parts.length];
    }

    void copy(long offset, MemorySegment destination, long destinationOffset, int length) {
        int found = Arrays.binarySearch(starts, 0, parts.length + 1, offset);
        long done = 0;
        for (int index = found >= 0 ? found : -found - 2; done < length; index++) {
            long bytes = Math.min(length - done, starts[index + 1] - offset - done);
            MemorySegment.copy(
                    parts[index], offset + done - starts[index], destination, destinationOffset + done, bytes);
            done += bytes;
        }
    }
}
