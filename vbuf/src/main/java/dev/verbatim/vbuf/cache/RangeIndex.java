package dev.verbatim.vbuf.cache;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one scope, in one bucket for each set of rights. No entry in a bucket contains another, so the order of
 * starts is also the order of ends, and the last entry to start at or before a range is the only one to check.
 *
 * <p>Ranges are compared and never rounded or merged, so no result depends on where an allocation happens to lie.
 */
final class RangeIndex {
    private record Bucket(int rights, boolean permanent, NavigableSet<Span> entries) {}

    /** Null for the index of pinned memory whose scope tells nothing. */
    final MemorySegment.@Nullable Scope scope;

    private final List<Bucket> buckets = new ArrayList<>();
    private final Set<Entry> inOrderOfCreation = new LinkedHashSet<>();
    private long added;

    RangeIndex(MemorySegment.@Nullable Scope scope) {
        this.scope = scope;
    }

    @Nullable
    Entry find(Span range, int rights, boolean permanentOnly) {
        for (int index = 0; index < buckets.size(); index++) {
            Bucket bucket = buckets.get(index);
            if ((bucket.rights & rights) == rights
                    && (bucket.permanent || !permanentOnly)
                    && bucket.entries.floor(range) instanceof Entry entry
                    && entry.end >= range.end) {
                return entry;
            }
        }
        return null;
    }

    /** Adds an entry that {@link #find} missed, and returns those that it replaces. */
    List<Entry> add(Entry entry) {
        NavigableSet<Span> entries = bucketOf(entry);
        List<Entry> replaced = new ArrayList<>();
        while (entries.ceiling(entry) instanceof Entry next && next.end <= entry.end) {
            remove(next);
            replaced.add(next);
        }
        entries.add(entry);
        inOrderOfCreation.add(entry);
        entry.index = this;
        entry.serial = added++;
        return replaced;
    }

    void remove(Entry entry) {
        bucketOf(entry).remove(entry);
        inOrderOfCreation.remove(entry);
        entry.index = null;
    }

    boolean isEmpty() {
        return inOrderOfCreation.isEmpty();
    }

    /** Returns them in the order of their creation, which unlike that of addresses is the same in every run. */
    List<Entry> overlapping(long start, long end) {
        Span beyond = new Span();
        beyond.cover(end, 0);
        List<Entry> found = new ArrayList<>();
        for (Bucket bucket : buckets) {
            for (Span span = bucket.entries.lower(beyond);
                    span instanceof Entry entry && entry.end > start;
                    span = bucket.entries.lower(span)) {
                found.add(entry);
            }
        }
        found.sort(Comparator.comparingLong(entry -> entry.serial));
        return found;
    }

    List<Entry> all() {
        return List.copyOf(inOrderOfCreation);
    }

    private NavigableSet<Span> bucketOf(Entry entry) {
        for (Bucket bucket : buckets) {
            if (bucket.rights == entry.rights && bucket.permanent == entry.permanent) {
                return bucket.entries;
            }
        }
        buckets.add(new Bucket(entry.rights, entry.permanent, new TreeSet<>(Span.BY_START)));
        return buckets.getLast().entries;
    }
}
