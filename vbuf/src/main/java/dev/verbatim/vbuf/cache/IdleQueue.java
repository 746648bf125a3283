package dev.verbatim.vbuf.cache;

import org.jspecify.annotations.Nullable;

/** The entries that nobody uses, oldest first. The links are in the entries, so nothing here allocates. */
final class IdleQueue {
    private @Nullable Entry oldest;
    private @Nullable Entry newest;
    private int count;
    private long bytes;

    @Nullable
    Entry oldest() {
        return oldest;
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    void add(Entry entry) {
        entry.older = newest;
        if (newest == null) {
            oldest = entry;
        } else {
            newest.newer = entry;
        }
        newest = entry;
        count++;
        bytes += entry.memory.chargedBytes();
    }

    boolean contains(Entry entry) {
        return entry.older != null || oldest == entry;
    }

    /** Removes an entry if it is queued. */
    void remove(Entry entry) {
        if (!contains(entry)) {
            return;
        }
        Entry older = entry.older;
        Entry newer = entry.newer;
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
        if (entry.watch != null) {
            entry.watch.end(false);
            entry.watch = null;
        }
        entry.older = null;
        entry.newer = null;
        count--;
        bytes -= entry.memory.chargedBytes();
    }
}
