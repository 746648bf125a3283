package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.vbuf.PinnedMemory;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The memory that stays pinned, by scope and address. Finding some allocates nothing. */
final class PinnedRanges {
    /** Mutable, so that a search needs no new one. */
    private static final class Place {
        long address;
        long serial;
    }

    private static final class Ranges {
        final TreeMap<Place, PinnedMemory> byStart = new TreeMap<>(
                Comparator.<Place>comparingLong(place -> place.address).thenComparingLong(place -> place.serial));

        /** How far a search must look back. */
        long longest;
    }

    private record Filed(MemorySegment.Scope scope, Place place) {}

    private final Map<MemorySegment.Scope, Ranges> byScope = new HashMap<>();
    private final Map<PinnedMemory, Filed> filed = new HashMap<>();
    private final Place wanted = new Place();
    private long serials;

    void add(PinnedMemory memory) {
        MemorySegment segment = memory.segment();
        Place place = new Place();
        place.address = segment.address();
        place.serial = serials++;
        Ranges ranges = byScope.computeIfAbsent(segment.scope(), _ -> new Ranges());
        ranges.byStart.put(place, memory);
        ranges.longest = Math.max(ranges.longest, segment.byteSize());
        filed.put(memory, new Filed(segment.scope(), place));
    }

    void remove(PinnedMemory memory) {
        Filed found = filed.remove(memory);
        if (found != null) {
            byScope.computeIfPresent(found.scope, (_, ranges) -> {
                ranges.byStart.remove(found.place);
                return ranges.byStart.isEmpty() ? null : ranges;
            });
        }
    }

    /** Returns memory that contains a range of a segment, and may be written if that is asked for. */
    @Nullable
    PinnedMemory containing(MemorySegment segment, long offset, long length, boolean writable) {
        Ranges ranges = byScope.get(segment.scope());
        if (ranges == null) {
            return null;
        }
        long end = segment.address() + offset + length;
        wanted.address = end - length;
        wanted.serial = Long.MAX_VALUE;
        for (Place place = ranges.byStart.lowerKey(wanted);
                place != null && end - place.address <= ranges.longest;
                place = ranges.byStart.lowerKey(place)) {
            PinnedMemory memory = requireNonNull(ranges.byStart.get(place));
            if (end - place.address <= memory.length()
                    && !(writable && memory.segment().isReadOnly())) {
                return memory;
            }
        }
        return null;
    }
}
