package dev.verbatim.vbuf;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Hands out {@link Vbuf}s: slices of one size, cut from blocks that are registered on every HCA with no remote rights.
 * The vbuf released last is acquired first. When none is free the pool grows, within its cap and its budget, and it
 * never shrinks. Short of growth and hazard checks, acquiring, finding and releasing allocate nothing.
 *
 * {@snippet :
 * try (VbufPool pool = VbufPool.builder(host, List.of(domain)).maxVbufs(4096).build()) {
 *     Vbuf vbuf = pool.acquire(Role.SEND);   // null when the pool is exhausted
 *     vbuf.bytes().writeLong(42);
 *     vbuf.post(queuePair, SIGNALED);
 *     while (cq.poll(16, completion -> pool.get(completion.id()).release()) == 0) {
 *         host.idle(deadline);
 *     }
 * }
 * }
 *
 * <p>A pool has one owner thread at a time, unless it was built {@linkplain VbufPoolBuilder#threadSafe thread-safe}.
 */
public final class VbufPool implements AutoCloseable {
    /** The most vbufs that a pool can hold. */
    public static final int MAX_VBUFS = 1 << 30;

    /** Slices start on cache lines, so that threads and devices that use neighbours do not share one. */
    private static final int ALIGNMENT_BYTES = 64;

    /** A refused growth costs an allocation and a system call, too much for each pass of a polling loop. */
    private static final long GROWTH_PAUSE_NANOS = 10_000_000;

    private static final int VBUFS_NAMED_AT_CLOSE = 8;

    private final Host host;
    private final Rails rails;
    private final long vbufBytes;
    private final int growthVbufs;
    private final int maxVbufs;
    private final boolean checksHazards;
    private final @Nullable Lock lock;
    private final Regions regions;
    private final FreeList freeList;
    private final long firstId;
    private long exhaustions;
    private @Nullable VerbsException growthFailure;
    private long growthResumesNanos;
    private boolean closed;

    VbufPool(
            Host host,
            Regions regions,
            Rails rails,
            long vbufBytes,
            int growthVbufs,
            int maxVbufs,
            boolean threadSafe) {
        this.host = host;
        this.regions = regions;
        this.rails = rails;
        this.vbufBytes = vbufBytes;
        this.growthVbufs = growthVbufs;
        this.maxVbufs = maxVbufs;
        this.checksHazards = host.checksHazards();
        this.lock = threadSafe ? host.newLock() : null;
        Inspector inspector = Inspector.of(host);
        this.freeList = new FreeList(checksHazards, inspector);
        // Each pool counts uses from another point, so that it does not take another's id for its own.
        boolean simulated = checksHazards && !inspector.equals(Inspector.NONE);
        this.firstId = simulated ? (host.random().nextInt() * Vbuf.NEXT_USE) & Vbuf.ID_MASK : 0;
    }

    /**
     * Starts to describe a pool.
     *
     * @param domains one for each HCA
     * @throws IllegalArgumentException if there is none
     */
    public static VbufPoolBuilder builder(Host host, List<ProtectionDomain> domains) {
        return new VbufPoolBuilder(host, domains);
    }

    /** Acquires a vbuf for rail 0, as {@link #acquire(Role, int)} does. */
    public @Nullable Vbuf acquire(Role role) {
        return acquire(role, 0);
    }

    /**
     * Takes a vbuf with no content and no owners. Its bytes are whatever the last user left.
     *
     * @return null if none is free, and the cap, the budget or the {@linkplain #growthFailure() system} allows no more
     * @throws IllegalArgumentException for {@link Role#RING_SLOT}
     * @throws IndexOutOfBoundsException if there is no such rail
     * @throws IllegalStateException if the pool is closed, or hazard checks find that the vbuf was written while free
     * @throws VerbsException if growth fails for another reason than a shortage
     */
    public @Nullable Vbuf acquire(Role role, int rail) {
        if (requireNonNull(role, "role") == Role.RING_SLOT) {
            throw new IllegalArgumentException("ring slots are not pooled; use ringSlot");
        }
        rails.check(rail);
        lock();
        try {
            checkOpen();
            if (freeList.isEmpty() && !tryGrow()) {
                exhaustions++;
                return null;
            }
            return freeList.pop(role, rail);
        } finally {
            unlock();
        }
    }

    /**
     * Takes a vbuf back. Its work request must have completed, or its queue pair be closed.
     *
     * @throws IllegalArgumentException if it is another pool's, or a ring slot
     * @throws IllegalStateException if it was released before, or the pool is closed
     */
    public void release(Vbuf vbuf) {
        lock();
        try {
            checkReleasable(vbuf);
            freeList.push(vbuf);
        } finally {
            unlock();
        }
    }

    /** Finds the acquired vbuf that has an {@link Vbuf#id()}, in constant time. Returns null if there is none. */
    public @Nullable Vbuf find(long id) {
        lock();
        try {
            return freeList.find(id);
        } finally {
            unlock();
        }
    }

    /**
     * Finds a vbuf as {@link #find} does.
     *
     * @throws IllegalStateException if there is none
     */
    public Vbuf get(long id) {
        Vbuf vbuf = find(id);
        if (vbuf == null) {
            throw new IllegalStateException("no acquired vbuf has the id 0x" + Long.toHexString(id)
                    + ": it was released before its completion was polled, or the id is not this pool's");
        }
        return vbuf;
    }

    /**
     * Makes a control record for a slot of a ring, on rail 0. The pool does not count, find or release it, and it is
     * good for as long as the ring's memory is.
     *
     * @param id the work request id to post it under
     * @throws IndexOutOfBoundsException if the slot is outside the ring
     * @throws IllegalArgumentException if the ring is registered on another number of HCAs
     */
    public Vbuf ringSlot(PinnedMemory ring, long offset, long bytes, long id) {
        checkHcas(ring.hcas());
        Vbuf slot = new Vbuf(this, ring, offset, ring.segment().asSlice(offset, bytes), id);
        slot.begin(Role.RING_SLOT, 0);
        return slot;
    }

    /** Returns the capacity of each vbuf. */
    public long vbufBytes() {
        return vbufBytes;
    }

    /** Returns its rails. */
    public Rails rails() {
        return rails;
    }

    /** Returns the counters. Any thread may ask, but one that does not own a single-owner pool may see them lag. */
    public PoolCounters counters() {
        lock();
        try {
            return freeList.counters(regions.count(), exhaustions);
        } finally {
            unlock();
        }
    }

    /**
     * Returns why the allocator or a device refused the latest growth, if one did. After such a refusal the pool does
     * not try again for 10 ms.
     */
    public Optional<VerbsException> growthFailure() {
        lock();
        try {
            return Optional.ofNullable(growthFailure);
        } finally {
            unlock();
        }
    }

    /** Deregisters from every HCA, as {@link #deregister(int)} does from one. */
    public void deregister() {
        whileOpen(() -> Cleanup.inReverse(rails.hcas(), regions::deregister));
    }

    /**
     * Begins a checkpoint for one HCA, whose protection domain can then be closed. Memory, contents and vbufs stay, and
     * the pool goes on working for the other HCAs. No request on that HCA may be in flight or being posted.
     *
     * @throws IndexOutOfBoundsException if there is no such HCA
     * @throws IllegalStateException if the pool is closed
     */
    public void deregister(int hca) {
        whileOpen(() -> regions.deregister(hca));
    }

    /**
     * Ends a checkpoint for every HCA or, on failure, for none. Throws as {@link #reregister(int, ProtectionDomain)}.
     *
     * @throws IllegalArgumentException unless there is one domain for each HCA
     */
    public void reregister(List<ProtectionDomain> domains) {
        checkHcas(domains.size());
        whileOpen(() -> regions.reregister(0, domains));
    }

    /**
     * Ends a checkpoint for one HCA. All its keys change.
     *
     * @throws IndexOutOfBoundsException if there is no such HCA
     * @throws IllegalStateException if the pool is closed, or still registered there
     * @throws VerbsException if the device refuses; the pool stays deregistered there, and the call can be repeated
     */
    public void reregister(int hca, ProtectionDomain domain) {
        whileOpen(() -> regions.reregister(hca, List.of(domain)));
    }

    /**
     * Deregisters and frees all memory. Closing again is harmless. Hazard checks report a free vbuf that was written.
     *
     * @throws IllegalStateException naming the vbufs that were still out, after everything has been freed
     */
    @Override
    public void close() {
        releaseAndClose(List.of());
    }

    /**
     * Releases the last vbufs and closes, in one step. Nothing can come between the two, so hazard checks need not poison
     * these vbufs. If one is refused, as by {@link #release}, the pool stays as it was.
     *
     * @throws IllegalStateException naming the other vbufs that were still out, after everything has been freed
     */
    public void releaseAndClose(Collection<Vbuf> last) {
        lock();
        try {
            last.forEach(this::checkReleasable);
            last.forEach(freeList::retire);
            closed = true;
            List<Vbuf> out = freeList.acquired();
            String names = out.stream()
                    .limit(VBUFS_NAMED_AT_CLOSE)
                    .map(vbuf -> vbuf + vbuf.useSites.acquisition())
                    .collect(Collectors.joining(", "));
            freeList.inspectFree();
            out.forEach(Vbuf::end);
            regions.close();
            if (!out.isEmpty()) {
                throw new IllegalStateException("the pool was closed with " + out.size() + " of its vbufs still out: "
                        + names + (out.size() > VBUFS_NAMED_AT_CLOSE ? ", ..." : ""));
            }
        } finally {
            unlock();
        }
    }

    boolean checksHazards() {
        return checksHazards;
    }

    void checkHcas(int hcas) {
        if (hcas != rails.hcas()) {
            throw new IllegalArgumentException("the pool spans " + rails.hcas() + " HCAs, but this is for " + hcas);
        }
    }

    static long strideBytes(long vbufBytes) {
        return Math.ceilDiv(vbufBytes, ALIGNMENT_BYTES) * ALIGNMENT_BYTES;
    }

    /** Adds a region, whose vbufs become free only once every HCA has registered it. */
    void grow(int count) {
        long stride = strideBytes(vbufBytes);
        PinnedMemory block = regions.add(count * stride);
        int first = freeList.allocated();
        freeList.add(count, index -> {
            long offset = (index - first) * stride;
            return new Vbuf(this, block, offset, block.segment().asSlice(offset, vbufBytes), firstId + index);
        });
    }

    private boolean tryGrow() {
        int wanted = Math.min(growthVbufs, maxVbufs - freeList.allocated());
        int count = (int) Math.min(wanted, regions.affordableBytes() / strideBytes(vbufBytes));
        if (count == 0 || (growthFailure != null && host.nanoTime() < growthResumesNanos)) {
            return false;
        }
        try {
            grow(count);
            growthFailure = null;
            return true;
        } catch (VerbsException failure) {
            if (!PinnedMemory.isShortage(failure)) {
                throw failure;
            }
            growthFailure = failure;
            growthResumesNanos = host.nanoTime() + GROWTH_PAUSE_NANOS;
            return false;
        }
    }

    private void whileOpen(Runnable action) {
        lock();
        try {
            checkOpen();
            action.run();
        } finally {
            unlock();
        }
    }

    private void checkReleasable(Vbuf vbuf) {
        if (!vbuf.isPooledBy(this)) {
            throw new IllegalArgumentException(vbuf + " was not acquired from this pool");
        }
        if (!vbuf.isAcquired()) {
            checkOpen();
            throw new IllegalStateException("vbuf " + vbuf.index() + " is released twice" + vbuf.useSites);
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the pool is closed");
        }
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
