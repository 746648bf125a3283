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
 * The entries of one scope, on one shelf for each set of rights. No entry on a shelf contains another, so the order of
 * starts is also the order of ends, and the last entry to start at or before a range is the only one to check.
 *
 * <p>Ranges are compared and never rounded or merged, so no result depends on where an allocation happens to lie.
 */
final class RangeIndex {
    private record Shelf(int rights, boolean permanent, NavigableSet<Span> entries) {}

    /** Null for the index of pinned memory whose scope tells nothing. */
    final MemorySegment.@Nullable Scope scope;

    private final List<Shelf> shelves = new ArrayList<>();
    private final Set<Entry> inOrderOfCreation = new LinkedHashSet<>();
    private long added;

    RangeIndex(MemorySegment.@Nullable Scope scope) {
        this.scope = scope;
    }

    @Nullable
    Entry find(Span range, int rights, boolean permanentOnly) {
        for (int index = 0; index < shelves.size(); index++) {
            Shelf shelf = shelves.get(index);
            if ((shelf.rights & rights) == rights
                    && (shelf.permanent || !permanentOnly)
                    && shelf.entries.floor(range) instanceof Entry entry
                    && entry.end >= range.end) {
                return entry;
            }
        }
        return null;
    }

    /** Adds an entry that {@link #find} missed, and returns those that it replaces. */
    List<Entry> add(Entry entry) {
        NavigableSet<Span> entries = shelfOf(entry);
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
        shelfOf(entry).remove(entry);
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
        for (Shelf shelf : shelves) {
            for (Span span = shelf.entries.lower(beyond);
                    span instanceof Entry entry && entry.end > start;
                    span = shelf.entries.lower(span)) {
                found.add(entry);
            }
        }
        found.sort(Comparator.comparingLong(entry -> entry.serial));
        return found;
    }

    List<Entry> all() {
        return List.copyOf(inOrderOfCreation);
    }

    private NavigableSet<Span> shelfOf(Entry entry) {
        for (Shelf shelf : shelves) {
            if (shelf.rights == entry.rights && shelf.permanent == entry.permanent) {
                return shelf.entries;
            }
        }
        shelves.add(new Shelf(entry.rights, entry.permanent, new TreeSet<>(Span.BY_START)));
        return shelves.getLast().entries;
    }
}
