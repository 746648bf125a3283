package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.onesided.device.PinAccount;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.cache.CacheCounters;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/** The local end of transfers: memory that is registered already, registered on the fly, or copied through buffers. */
public final class LocalMemory {
    private static final long MAX_BUFFER_BYTES = 16 << 10;

    /** So that copying one chunk overlaps with sending the others. */
    private static final int MIN_BUFFERS = 4;

    private static final Set<Access> TO_READ = Access.setOf();
    private static final Set<Access> TO_WRITE = Access.setOf(Access.LOCAL_WRITE);

    /** Takes the bytes that flushes read, one for each rail. */
    final Vbuf sink;

    final Buffers bounce;

    private final PinAccount account;
    private final RegistrationCache cache;
    private final boolean registersOnTheFly;
    private final PinnedRanges registered = new PinnedRanges();

    public LocalMemory(
            Host host, Settings settings, List<ProtectionDomain> domains, PinAccount account, Closer closer) {
        this.account = account;
        long bufferBytes = Math.min(MAX_BUFFER_BYTES, settings.bounceBytes() / MIN_BUFFERS);
        int buffers = (int) (settings.bounceBytes() / bufferBytes);
        account.require(account.total().chargeToAllocate(buffers * bufferBytes, domains.size()), "bounce buffers");
        VbufPool pool = closer.add(
                VbufPool.builder(host, domains)
                        .vbufBytes(bufferBytes)
                        .maxVbufs(buffers)
                        .initialVbufs(buffers)
                        .allocator(settings.allocator())
                        .budget(account.total())
                        .build(),
                VbufPool::close);
        sink = closer.add(requireNonNull(pool.acquire(Role.ONE_SIDED_GET)), Vbuf::release);
        registersOnTheFly = settings.localPinBytes() > 0;
        cache = closer.add(
                RegistrationCache.builder(host, domains)
                        .budget(account.setAside(settings.localPinBytes(), "local pins"))
                        .maxIdleBytes(settings.localPinBytes())
                        .build(),
                RegistrationCache::close);
        bounce = new Buffers(pool, buffers, 0, cache);
    }

    /** Lets transfers post straight from and to memory that stays pinned. */
    public void add(PinnedMemory memory) {
        registered.add(memory);
        account.notePeak();
    }

    public void remove(PinnedMemory memory) {
        registered.remove(memory);
    }

    /** Drops what was registered on the fly within memory that is about to be freed. */
    public void invalidate(MemorySegment memory) {
        cache.invalidate(memory);
    }

    public void evictIdle() {
        cache.evictIdle();
    }

    public int buffersInUse() {
        return bounce.inUse() - 1;
    }

    int registrationsInUse() {
        CacheCounters counters = cache.counters();
        return counters.regions() - counters.idleRegions();
    }

    /** Finds or makes a registration for an operation if it can. It never waits, as copying is always possible. */
    void locate(Operation operation) {
        operation.located = true;
        // An atomic's result need not be aligned, which some devices would mind.
        if (operation.kind.isAtomic() || !operation.local.isNative()) {
            return;
        }
        operation.pinned = registered.containing(
                operation.local, operation.localOffset, operation.length, operation.kind.fetches());
        if (operation.pinned == null && registersOnTheFly && operation.length > bounce.bufferBytes()) {
            Registration registration = cache.acquire(
                    operation.local,
                    operation.localOffset,
                    operation.length,
                    operation.kind.fetches() ? TO_WRITE : TO_READ);
            operation.registration = registration;
            operation.pinned = registration == null ? null : registration.memory();
            account.notePeak();
        }
    }

    void release(Operation operation) {
        operation.pinned = null;
        if (operation.registration != null) {
            operation.registration.release();
            operation.registration = null;
        }
    }
}
