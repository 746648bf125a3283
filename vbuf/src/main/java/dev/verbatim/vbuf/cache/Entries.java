package dev.verbatim.vbuf.cache;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The life of a cache's entries: found, used, idle, and retired or evicted. Not thread-safe. */
final class Entries {
    private final long maxIdleBytes;
    private final int maxIdleRegions;

    private final Map<MemorySegment.Scope, RangeIndex> byScope = new HashMap<>();

    /** Those of arenas that can be closed, the longest unswept first. An empty one stays until its turn. */
    private final Deque<RangeIndex> closable = new ArrayDeque<>();

    private final RangeIndex untracked = new RangeIndex(null);
    private final Set<Entry> open = new LinkedHashSet<>();
    private final IdleQueue idle = new IdleQueue();
    private long pinnedBytes;
    private long evictions;

    Entries(long maxIdleBytes, int maxIdleRegions) {
        this.maxIdleBytes = maxIdleBytes;
        this.maxIdleRegions = maxIdleRegions;
    }

    /** Returns the index in which memory of a scope would be, or null if it has no entry. */
    @Nullable
    RangeIndex indexOf(MemorySegment.Scope scope) {
        return Scopes.tracksMemory(scope) ? byScope.get(scope) : untracked;
    }

    /** Takes charge of a new entry, which no request finds until it is published. */
    void add(Entry entry) {
        open.add(entry);
        pinnedBytes += entry.memory.chargedBytes();
    }

    void publish(Entry entry, MemorySegment.Scope scope) {
        RangeIndex index = Scopes.tracksMemory(scope) ? byScope.computeIfAbsent(scope, RangeIndex::new) : untracked;
        if (index.isEmpty() && Scopes.canEnd(scope)) {
            closable.add(index);
        }
        index.add(entry).forEach(this::retire);
    }

    void retain(Entry entry) {
        if (entry.references++ == 0) {
            idle.remove(entry);
        }
    }

    void release(Entry entry) {
        assert entry.references > 0 && !idle.contains(entry) : "an entry is released more often than it was taken";
        if (--entry.references > 0) {
            return;
        }
        RangeIndex index = entry.index;
        if (index == null || (index.scope != null && !index.scope.isAlive())) {
            retire(entry);
        } else if (!entry.permanent) {
            keepIdle(entry);
        }
    }

    /** Hides an entry from requests, and closes it unless it is in use. */
    void retire(Entry entry) {
        RangeIndex index = entry.index;
        if (index != null) {
            index.remove(entry);
            if (index.isEmpty() && index.scope != null) {
                byScope.remove(index.scope);
            }
        }
        if (entry.references == 0) {
            idle.remove(entry);
            entry.memory.close();
            open.remove(entry);
            pinnedBytes -= entry.memory.chargedBytes();
        }
    }

    boolean evictOldest() {
        Entry oldest = idle.oldest();
        if (oldest != null) {
            evict(oldest);
        }
        return oldest != null;
    }

    /** Retires the entries of closed arenas until it has seen so many open ones, and returns whether there were any. */
    boolean sweep(int openArenas) {
        List<Entry> dead = new ArrayList<>();
        for (int left = closable.size(), seen = 0; left > 0 && seen < openArenas; left--) {
            RangeIndex index = closable.remove();
            if (!requireNonNull(index.scope).isAlive()) {
                dead.addAll(index.all());
            } else if (!index.isEmpty()) {
                closable.add(index);
                seen++;
            }
        }
        dead.forEach(this::retire);
        return !dead.isEmpty();
    }

    boolean isIdle(Entry entry) {
        return idle.contains(entry);
    }

    long idleBytes() {
        return idle.bytes();
    }

    /** Closes every entry, even after one has failed, and returns how many were in use. */
    int close() {
        int inUse = 0;
        RuntimeException failure = null;
        for (Entry entry : List.copyOf(open)) {
            inUse += Integer.signum(entry.references);
            entry.references = 0;
            try {
                retire(entry);
            } catch (RuntimeException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return inUse;
    }

    CacheCounters counters(long hits, long misses, long refusals) {
        return new CacheCounters(
                hits, misses, refusals, evictions, open.size(), pinnedBytes, idle.count(), idle.bytes());
    }

    private void keepIdle(Entry entry) {
        if (entry.memory.chargedBytes() > maxIdleBytes) {
            // It would push out all the others and then leave too.
            evict(entry);
            return;
        }
        idle.add(entry);
        while (idle.bytes() > maxIdleBytes || idle.count() > maxIdleRegions) {
            evictOldest();
        }
    }

    private void evict(Entry entry) {
        assert entry.references == 0 : "an entry in use is evicted";
        evictions++;
        retire(entry);
    }
}
