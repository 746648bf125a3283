package dev.verbatim.model.pool;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;

import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.cache.CacheCounters;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a registration cache must hold, hand out, evict and count. */
final class CacheModel {
    static final int BAD_RANGES_REMEMBERED = 256;

    /** Where the user's memory comes from. */
    enum Origin {
        SHARED,
        CONFINED,
        AUTOMATIC,
        /** Its scope does not tell when it is freed. */
        DIRECT_BUFFER,
        HEAP
    }

    /** One allocation of the user's. */
    static final class Block {
        final Origin origin;
        final MemorySegment memory;

        /** Null unless the user can close it. */
        final @Nullable Arena arena;

        Block(Origin origin, MemorySegment memory, @Nullable Arena arena) {
            this.origin = origin;
            this.memory = memory;
            this.arena = arena;
        }

        boolean isAlive() {
            return memory.scope().isAlive();
        }
    }

    record Request(Block block, int offset, int length, Set<Access> rights) {
        MemorySegment range() {
            return block.memory.asSlice(offset, length);
        }

        boolean contains(Request other) {
            return block.equals(other.block)
                    && offset <= other.offset
                    && offset + length >= other.offset + other.length;
        }

        boolean overlaps(Request other) {
            return block.equals(other.block) && offset < other.offset + other.length && other.offset < offset + length;
        }

        boolean hasAny(Access... some) {
            return Stream.of(some).anyMatch(rights::contains);
        }

        @Override
        public String toString() {
            return block.origin + "[" + offset + "+" + length + "] " + rights;
        }
    }

    /** One registration. */
    static final class Entry {
        final Request request;
        final boolean permanent;
        boolean findable;
        int references;

        /** Null until it is first handed out. */
        @Nullable
        PinnedMemory memory;

        Entry(Request request, boolean permanent) {
            this.request = request;
            this.permanent = permanent;
        }
    }

    /** The outcome of a request, and the registrations of which any may serve it; none if it is refused. */
    record Answer(Object outcome, List<Entry> entries) {}

    final CacheShape shape;

    private final Machine machine;
    private final List<Entry> open = new ArrayList<>();
    private final Deque<Entry> idle = new ArrayDeque<>();
    private final LinkedHashSet<Request> bad = new LinkedHashSet<>();
    private long hits;
    private long misses;
    private long refusals;
    private long evictions;

    CacheModel(Machine machine, CacheShape shape) {
        this.machine = machine;
        this.shape = shape;
    }

    Answer obtain(Request request, boolean readOnly, boolean permanent, Call call) {
        Origin origin = request.block.origin;
        boolean shareable = shape.cachesRemoteRights() || !request.hasAny(REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC);
        if (permanent && !shareable) {
            return failure(IllegalArgumentException.class);
        } else if (!request.block.isAlive()) {
            return failure(IllegalStateException.class);
        } else if (origin == Origin.CONFINED && call.onAnotherThread) {
            return failure(WrongThreadException.class);
        } else if (request.length == 0
                || request.length > machine.setup.regionBytes()
                || origin == Origin.HEAP
                || (readOnly && request.hasAny(LOCAL_WRITE, REMOTE_WRITE, REMOTE_ATOMIC))) {
            return refusal();
        } else if (request.hasAny(REMOTE_WRITE, REMOTE_ATOMIC) && !request.hasAny(LOCAL_WRITE)) {
            return failure(IllegalArgumentException.class);
        }
        List<Entry> found = findable(entry -> shareable
                && (entry.permanent || !permanent)
                && entry.request.contains(request)
                && entry.request.rights.containsAll(request.rights));
        if (!found.isEmpty()) {
            hits++;
            machine.reached.add(PoolOutcome.CACHE_HIT);
            return new Answer(Call.ACCEPTED, found);
        }
        if (bad.contains(request)) {
            machine.reached.add(PoolOutcome.BAD_MEMORY_REMEMBERED);
            return refusal();
        }
        Object outcome = register(request, call);
        if (!outcome.equals(Call.ACCEPTED)) {
            return Call.isShortage(outcome) || outcome == Reason.BAD_MEMORY ? refusal() : failure(outcome);
        }
        misses++;
        Entry added = new Entry(request, permanent);
        if (permanent || (shareable && origin != Origin.DIRECT_BUFFER)) {
            retireAll(
                    PoolOutcome.CACHE_ENTRY_REPLACED,
                    entry -> entry.permanent == permanent
                            && entry.request.rights.equals(request.rights)
                            && request.contains(entry.request));
            added.findable = true;
        }
        open.add(added);
        return new Answer(Call.ACCEPTED, List.of(added));
    }

    void retain(Entry entry) {
        entry.references++;
        idle.remove(entry);
    }

    void release(Entry entry) {
        if (--entry.references > 0) {
            return;
        }
        long mostBytes = machine.setup.bytes(shape.idlePages());
        if (!entry.findable || !entry.request.block.isAlive()) {
            retire(entry);
        } else if (!entry.permanent && charge(entry.request) > mostBytes) {
            evict(entry);
        } else if (!entry.permanent) {
            idle.add(entry);
            while (bytesOf(idle) > mostBytes || idle.size() > shape.idleRegions()) {
                evict(idle.element());
            }
        }
    }

    void invalidate(Request range) {
        findable(entry -> entry.request.overlaps(range)).forEach(this::retire);
        bad.removeIf(request -> request.block.equals(range.block));
    }

    void sweep() {
        retireAll(PoolOutcome.CACHE_SWEPT, entry -> !entry.request.block.isAlive());
    }

    long evictIdle() {
        long bytes = bytesOf(idle);
        List.copyOf(idle).forEach(this::evict);
        return bytes;
    }

    int inUse() {
        return (int) open.stream().filter(entry -> entry.references > 0).count();
    }

    /** Closes all but the one that cannot be closed, if there is one. */
    void close(@Nullable Entry stuck) {
        for (Entry entry : List.copyOf(open)) {
            entry.references = entry.equals(stuck) ? 1 : 0;
            retire(entry);
        }
    }

    CacheCounters counters() {
        return new CacheCounters(
                hits, misses, refusals, evictions, open.size(), bytesOf(open), idle.size(), bytesOf(idle));
    }

    private Object register(Request request, Call call) {
        sweep();
        if (charge(request) - bytesOf(idle) > machine.budget.available()) {
            return Reason.PIN_LIMIT;
        }
        Object outcome = machine.budget.pin(charge(request), call);
        while (Call.isShortage(outcome) && !idle.isEmpty()) {
            evict(idle.element());
            machine.reached.add(PoolOutcome.CACHE_EVICTION_FOR_ROOM);
            outcome = machine.budget.pin(charge(request), call);
        }
        if (outcome == Reason.BAD_MEMORY && request.block.origin != Origin.DIRECT_BUFFER) {
            bad.add(request);
            if (bad.size() > BAD_RANGES_REMEMBERED) {
                bad.removeFirst();
                machine.reached.add(PoolOutcome.BAD_MEMORY_FORGOTTEN);
            }
        }
        return outcome;
    }

    private Answer refusal() {
        refusals++;
        return new Answer(Call.ACCEPTED, List.of());
    }

    private static Answer failure(Object outcome) {
        return new Answer(outcome, List.of());
    }

    private List<Entry> findable(Predicate<Entry> wanted) {
        return open.stream()
                .filter(entry -> entry.findable && wanted.test(entry))
                .toList();
    }

    private void retireAll(PoolOutcome cause, Predicate<Entry> doomed) {
        for (Entry entry : findable(doomed)) {
            retire(entry);
            machine.reached.add(entry.references > 0 ? PoolOutcome.CACHE_ENTRY_RETIRED_IN_USE : cause);
        }
    }

    private void evict(Entry entry) {
        evictions++;
        retire(entry);
    }

    private void retire(Entry entry) {
        entry.findable = false;
        if (entry.references == 0) {
            idle.remove(entry);
            open.remove(entry);
            machine.budget.unpin(charge(entry.request));
        }
    }

    private long charge(Request request) {
        return Budget.toRegister(request.length, machine.setup.hcas());
    }

    private long bytesOf(Collection<Entry> entries) {
        long bytes = 0;
        for (Entry entry : entries) {
            bytes += charge(entry.request);
        }
        return bytes;
    }
}
