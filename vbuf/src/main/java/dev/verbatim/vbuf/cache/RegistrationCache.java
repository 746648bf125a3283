package dev.verbatim.vbuf.cache;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.sites.UseSites;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Registers the user's memory on every HCA when it is first needed, and keeps the registration for the next time. A hit
 * takes logarithmic time and, with hazard checks off, allocates nothing.
 *
 * {@snippet :
 * Registration source = cache.acquire(data, Access.setOf());
 * if (source == null) {
 *     sendByCopying(data);
 * } else {
 *     queuePair.postWrite(id, source.region(hca), source.offsetOf(data, 0), data.byteSize(), remote, 0, SIGNALED);
 *     // and source.release() when that has completed
 * }
 * }
 *
 * <p>Entries are keyed by scope and range, so memory of a new arena misses even at the address of a closed one. Those of
 * a closed arena are deregistered by {@link #sweep}, or by a miss, which looks at 64 open ones in turn, or all before it
 * gives up; {@link #invalidate} before closing does it sooner.
 * An entry keeps an automatic arena's memory alive.
 *
 * <p>Two kinds of request get a registration of exactly their range, which ends with its release:
 *
 * <ul>
 *   <li>those for remote rights, unless the cache {@linkplain RegistrationCacheBuilder#cachesRemoteRights keeps} them;
 *   <li>those for a direct {@code ByteBuffer}, a raw address or the global arena, whose scope would not tell that the
 *       memory has been freed, unless the user has {@linkplain #pin pinned} the memory.
 * </ul>
 *
 * <p>A cache has one owner thread at a time, unless it was built {@linkplain RegistrationCacheBuilder#threadSafe
 * thread-safe}.
 */
public final class RegistrationCache implements AutoCloseable {
    private static final Access[] RIGHTS = Access.values();
    private static final int REMOTE =
            bitsOf(Access.setOf(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC));
    private static final int WRITING =
            bitsOf(Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC));
    private static final int HOLDERS_NAMED_AT_CLOSE = 8;
    private static final int ARENAS_SWEPT_PER_MISS = 64;

    private final List<ProtectionDomain> domains;
    private final PinBudget budget;
    private final Entries entries;
    private final boolean cachesRemoteRights;
    private final boolean checksHazards;
    private final Inspector inspector;
    private final long maxRegionBytes;
    private final @Nullable Lock lock;
    private final BadRanges badRanges = new BadRanges();
    private final Span wanted = new Span();

    /** Kept only with hazard checks on. */
    private final Set<Registration> held = new LinkedHashSet<>();

    private long hits;
    private long misses;
    private long refusals;
    private boolean closed;

    RegistrationCache(
            Host host,
            List<ProtectionDomain> domains,
            PinBudget budget,
            Entries entries,
            boolean cachesRemoteRights,
            boolean threadSafe) {
        this.domains = domains;
        this.budget = budget;
        this.entries = entries;
        this.cachesRemoteRights = cachesRemoteRights;
        this.checksHazards = host.checksHazards();
        this.inspector = Inspector.of(host);
        this.maxRegionBytes = domains.stream()
                .mapToLong(domain -> domain.device().limits().regionBytes())
                .min()
                .orElseThrow();
        this.lock = threadSafe ? host.newLock() : null;
    }

    /**
     * Starts to describe a cache.
     *
     * @param domains one for each HCA
     * @throws IllegalArgumentException if there is none
     */
    public static RegistrationCacheBuilder builder(Host host, List<ProtectionDomain> domains) {
        return new RegistrationCacheBuilder(host, domains);
    }

    /** Acquires a registration of a whole segment, as {@link #acquire(MemorySegment, long, long, Set)} does of a part. */
    public @Nullable Registration acquire(MemorySegment segment, Set<Access> rights) {
        return acquire(segment, 0, segment.byteSize(), rights);
    }

    /**
     * Finds or makes a registration that contains a range and has at least the given rights. If the budget or a device
     * has no room, idle registrations are evicted, oldest first, until it has.
     *
     * @return null if the caller must copy instead: the range is empty, on the heap, read-only but asked to be written,
     *     too large for a region or refused as bad memory; or there is no room, even after evicting
     * @throws IndexOutOfBoundsException if the range is outside the segment
     * @throws IllegalArgumentException if the rights are inconsistent, as {@link ProtectionDomain#register} describes
     * @throws IllegalStateException if the cache or the segment's arena is closed
     * @throws WrongThreadException if the segment is confined to another thread
     * @throws VerbsException if a device fails
     */
    public @Nullable Registration acquire(MemorySegment segment, long offset, long length, Set<Access> rights) {
        Objects.checkFromIndexSize(offset, length, segment.byteSize());
        lock();
        try {
            Entry entry = obtain(segment, offset, length, rights, false);
            if (entry == null) {
                return null;
            }
            entries.retain(entry);
            Registration registration = checksHazards ? newHolder(entry) : entry.handle;
            registration.holds++;
            return registration;
        } finally {
            unlock();
        }
    }

    /**
     * Registers a segment until it is {@linkplain #invalidate invalidated} or its arena is closed, so that requests
     * within it hit. For memory whose scope tells nothing, this is a promise to invalidate it before freeing it. Throws
     * as {@code acquire} does.
     *
     * @return false where {@code acquire} would return null
     * @throws IllegalArgumentException for remote rights, unless the cache keeps those
     */
    public boolean pin(MemorySegment segment, Set<Access> rights) {
        if (!isShareable(bitsOf(rights))) {
            throw new IllegalArgumentException("cannot pin with remote rights unless cachesRemoteRights is set");
        }
        lock();
        try {
            return obtain(segment, 0, segment.byteSize(), rights, true) != null;
        } finally {
            unlock();
        }
    }

    /**
     * Forgets every registration that overlaps a segment, pinned or not. Each is closed now or, if it is in use, at its
     * last release; free the memory only after that.
     */
    public void invalidate(MemorySegment segment) {
        lock();
        try {
            RangeIndex index = segment.isNative() ? entries.indexOf(segment.scope()) : null;
            if (index != null) {
                index.overlapping(segment.address(), segment.address() + segment.byteSize())
                        .forEach(entries::retire);
            }
            badRanges.forget(segment.scope());
        } finally {
            unlock();
        }
    }

    /** Deregisters what belongs to closed arenas. */
    public void sweep() {
        lock();
        try {
            entries.sweep(Integer.MAX_VALUE);
        } finally {
            unlock();
        }
    }

    /** Closes every idle registration, to make room for others who share the budget. Returns the bytes given back. */
    public long evictIdle() {
        lock();
        try {
            long bytes = entries.idleBytes();
            while (entries.idleBytes() > 0) {
                entries.evictOldest();
            }
            return bytes;
        } finally {
            unlock();
        }
    }

    /** Returns the counters. Any thread may ask, but one that does not own a single-owner cache may see them lag. */
    public CacheCounters counters() {
        lock();
        try {
            return entries.counters(hits, misses, refusals);
        } finally {
            unlock();
        }
    }

    /**
     * Closes every registration. Closing again is harmless.
     *
     * @throws IllegalStateException if some were still in use, after all have been closed
     */
    @Override
    public void close() {
        lock();
        try {
            closed = true;
            String holders = held.stream()
                    .limit(HOLDERS_NAMED_AT_CLOSE)
                    .map(registration -> registration.useSites.toString())
                    .collect(Collectors.joining());
            held.clear();
            int inUse = entries.close();
            if (inUse > 0) {
                throw new IllegalStateException(
                        "the cache was closed with " + inUse + " of its registrations in use" + holders);
            }
        } finally {
            unlock();
        }
    }

    void release(Registration registration, Entry entry) {
        lock();
        try {
            registration.checkHeld();
            registration.holds--;
            if (checksHazards) {
                held.remove(registration);
                registration.useSites = registration.useSites.end(inspector);
            }
            entries.release(entry);
            if (checksHazards && entries.isIdle(entry)) {
                // Its regions stay open, so nothing else would notice a request that names them.
                entry.watch = inspector.watchReleasedRegions(
                        entry.memory.segment(), () -> "a registration", registration.useSites);
            }
        } finally {
            unlock();
        }
    }

    private Registration newHolder(Entry entry) {
        Registration registration = new Registration(this, entry);
        registration.useSites = UseSites.begin(inspector);
        held.add(registration);
        return registration;
    }

    private @Nullable Entry obtain(
            MemorySegment segment, long offset, long length, Set<Access> rights, boolean permanent) {
        checkUsable(segment);
        int bits = bitsOf(rights);
        if (length == 0
                || length > maxRegionBytes
                || !segment.isNative()
                || (segment.isReadOnly() && (bits & WRITING) != 0)) {
            refusals++;
            return null;
        }
        // Left to the device, this would pass whenever the request hits or finds no room.
        if ((bits & WRITING) != 0 && !rights.contains(Access.LOCAL_WRITE)) {
            throw new IllegalArgumentException("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE too");
        }
        MemorySegment.Scope scope = segment.scope();
        wanted.cover(segment.address() + offset, length);
        RangeIndex index = isShareable(bits) ? entries.indexOf(scope) : null;
        Entry entry = index == null ? null : index.find(wanted, bits, permanent);
        if (entry != null) {
            hits++;
            return entry;
        }
        PinnedMemory memory =
                badRanges.contains(scope, wanted, bits) ? null : register(segment.asSlice(offset, length), rights);
        if (memory == null) {
            refusals++;
            return null;
        }
        misses++;
        entry = new Entry(this, memory, bits);
        entry.permanent = permanent;
        entries.add(entry);
        if (permanent || (isShareable(bits) && Scopes.tracksMemory(scope))) {
            entries.publish(entry, scope);
        }
        return entry;
    }

    private @Nullable PinnedMemory register(MemorySegment range, Set<Access> rights) {
        entries.sweep(ARENAS_SWEPT_PER_MISS);
        PinnedMemory memory = registerEvicting(range, rights);
        return memory == null && entries.sweep(Integer.MAX_VALUE) ? registerEvicting(range, rights) : memory;
    }

    private @Nullable PinnedMemory registerEvicting(MemorySegment range, Set<Access> rights) {
        if (budget.chargeToRegister(range.byteSize(), domains.size()) - entries.idleBytes() > budget.availableBytes()) {
            // Evicting everything would not be enough.
            return null;
        }
        try {
            PinnedMemory memory;
            do {
                memory = PinnedMemory.tryRegister(domains, range, rights, budget);
            } while (memory == null && entries.evictOldest());
            return memory;
        } catch (VerbsException failure) {
            if (failure.reason() != Reason.BAD_MEMORY) {
                throw failure;
            }
            if (Scopes.tracksMemory(range.scope())) {
                badRanges.add(range.scope(), wanted, bitsOf(rights));
            }
            return null;
        }
    }

    private void checkUsable(MemorySegment segment) {
        if (closed) {
            throw new IllegalStateException("the registration cache is closed");
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the segment's arena is closed");
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the segment is confined to another thread");
        }
    }

    private boolean isShareable(int rights) {
        return cachesRemoteRights || (rights & REMOTE) == 0;
    }

    private static int bitsOf(Set<Access> rights) {
        int bits = 0;
        for (int bit = 0; bit < RIGHTS.length; bit++) {
            bits |= rights.contains(RIGHTS[bit]) ? 1 << bit : 0;
        }
        return bits;
    }

    private void lock() {
        if (lock != null) {
            lock.lock();
        }
    }

    private void unlock() {
        if (lock != null) {
            lock.unlock();
        }
    }
}
