package dev.verbatim.vbuf;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One block of memory, registered on every HCA and charged to a {@link PinBudget}. Creating it is all or nothing: after
 * a failure no registration, memory or charge is left.
 *
 * {@snippet :
 * try (PinnedMemory ring = PinnedMemory.allocate(host, domains, 64 << 10, rights, Allocator.standard(), budget)) {
 *     queuePair.postWrite(id, ring.region(hca), 0, 64, remote, 0, SIGNALED);
 * }
 * }
 *
 * <p>Any thread may use the accessors. {@link #deregister}, {@link #reregister} and {@link #close} must not run
 * alongside any other call.
 */
public final class PinnedMemory implements AutoCloseable {
    /** More than any machine has, and small enough for page arithmetic not to overflow. */
    static final long MAX_BYTES = 1L << 52;

    private static final PinBudget SMALL_PAGES = PinBudget.unlimited();

    private final MemorySegment segment;
    private final @Nullable Arena arena;
    private final Set<Access> rights;
    private final PinBudget budget;
    private final long chargedBytes;
    private final @Nullable MemoryRegion[] regions;
    private boolean closed;

    private PinnedMemory(
            MemorySegment segment, @Nullable Arena arena, Set<Access> rights, int hcas, PinBudget budget, long charge) {
        this.segment = segment;
        this.arena = arena;
        this.rights = rights;
        this.budget = budget;
        this.chargedBytes = charge;
        this.regions = new MemoryRegion[hcas];
    }

    /**
     * Allocates page-aligned, zeroed memory and registers it in each domain. Closing frees it.
     *
     * @throws IllegalArgumentException if there is no domain, the size is not positive, or the rights are inconsistent
     * @throws IllegalStateException if the allocator breaks its contract
     * @throws VerbsException {@code PIN_LIMIT} if the budget or the system lets no more be pinned; {@code
     *     OUT_OF_RESOURCES} if the allocator has no memory or a device no more regions
     */
    public static PinnedMemory allocate(
            Host host,
            List<ProtectionDomain> domains,
            long bytes,
            Set<Access> rights,
            Allocator allocator,
            PinBudget budget) {
        return allocate(host, toArray(domains), bytes, rights, allocator, budget);
    }

    /** Does as {@link #allocate} does, but returns null for {@code PIN_LIMIT} and {@code OUT_OF_RESOURCES}. */
    public static @Nullable PinnedMemory tryAllocate(
            Host host,
            List<ProtectionDomain> domains,
            long bytes,
            Set<Access> rights,
            Allocator allocator,
            PinBudget budget) {
        return unlessShort(
                budget,
                budget.chargeToAllocate(bytes, domains.size()),
                () -> allocate(host, domains, bytes, rights, allocator, budget));
    }

    /**
     * Registers the caller's memory in each domain. Close the result before freeing the memory.
     *
     * @throws IllegalArgumentException if there is no domain, or as {@link ProtectionDomain#register} does
     * @throws VerbsException {@code PIN_LIMIT}, {@code OUT_OF_RESOURCES} or {@code BAD_MEMORY}
     */
    public static PinnedMemory register(
            List<ProtectionDomain> domains, MemorySegment memory, Set<Access> rights, PinBudget budget) {
        ProtectionDomain[] each = toArray(domains);
        long charge = budget.chargeToRegister(memory.byteSize(), each.length);
        PinnedMemory pinned = new PinnedMemory(memory, null, Access.setOf(rights), each.length, budget, charge);
        reserve(budget, charge);
        return pinned.registerOrClose(each);
    }

    /** Does as {@link #register} does, but returns null for {@code PIN_LIMIT} and {@code OUT_OF_RESOURCES}. */
    public static @Nullable PinnedMemory tryRegister(
            List<ProtectionDomain> domains, MemorySegment memory, Set<Access> rights, PinBudget budget) {
        return unlessShort(
                budget,
                budget.chargeToRegister(memory.byteSize(), domains.size()),
                () -> register(domains, memory, rights, budget));
    }

    /** Returns what {@link #allocate} charges with pages of 4 KiB: the size in whole pages, for each HCA. */
    public static long chargeToAllocate(long bytes, int hcas) {
        return SMALL_PAGES.chargeToAllocate(bytes, hcas);
    }

    /**
     * Returns what {@link #register} charges with pages of 4 KiB: the most pages that a range of this size can touch, for each HCA. The
     * address plays no part, so that a simulated run does not depend on where the JVM put the memory.
     */
    public static long chargeToRegister(long bytes, int hcas) {
        return SMALL_PAGES.chargeToRegister(bytes, hcas);
    }

    /** Allocates as the public form does, skipping the HCAs whose domain is null. */
    static PinnedMemory allocate(
            Host host,
            @Nullable ProtectionDomain[] domains,
            long bytes,
            Set<Access> rights,
            Allocator allocator,
            PinBudget budget) {
        Set<Access> ownRights = Access.setOf(rights);
        long charge = budget.chargeToAllocate(bytes, domains.length);
        reserve(budget, charge);
        Arena arena = null;
        PinnedMemory pinned;
        try {
            arena = host.openArena();
            pinned =
                    new PinnedMemory(obtain(allocator, arena, bytes), arena, ownRights, domains.length, budget, charge);
        } catch (RuntimeException | Error failure) {
            budget.release(charge);
            if (arena != null) {
                Cleanup.after(failure, arena::close);
            }
            throw failure;
        }
        return pinned.registerOrClose(domains);
    }

    /**
     * Returns the memory.
     *
     * @throws IllegalStateException if it is closed
     */
    public MemorySegment segment() {
        checkOpen();
        return segment;
    }

    /** Returns the number of bytes. */
    public long length() {
        return segment.byteSize();
    }

    /** Returns the number of HCAs. */
    public int hcas() {
        return regions.length;
    }

    /** Returns what it takes from the budget until it is closed. */
    public long chargedBytes() {
        return chargedBytes;
    }

    /**
     * Returns its registration on one HCA. A checkpoint replaces that, so ask each time you post.
     *
     * @throws IllegalStateException if it is closed, or deregistered from that HCA
     * @throws IndexOutOfBoundsException if there is no such HCA
     */
    public MemoryRegion region(int hca) {
        MemoryRegion region = regions[hca];
        if (region == null) {
            checkOpen();
            throw new IllegalStateException("the memory is deregistered from HCA " + hca + "; reregister it first");
        }
        return region;
    }

    /** Returns what a peer needs to reach it, for each HCA. Throws as {@link #region} does. */
    public List<RemoteRegion> remotes() {
        return IntStream.range(0, regions.length)
                .mapToObj(hca -> region(hca).remote())
                .toList();
    }

    /**
     * Deregisters it from one HCA, if it is registered there. The memory and its contents stay. So does the charge, so
     * that nobody else takes the room that {@link #reregister} needs.
     *
     * @throws VerbsException {@code BUSY} if a window is bound to it
     */
    public void deregister(int hca) {
        MemoryRegion region = regions[hca];
        if (region != null) {
            region.close();
            regions[hca] = null;
        }
    }

    /**
     * Registers it again for one HCA, with new keys.
     *
     * @throws IllegalStateException if it is closed, or still registered there
     * @throws VerbsException as {@link ProtectionDomain#register} does
     */
    public void reregister(int hca, ProtectionDomain domain) {
        checkOpen();
        if (regions[hca] != null) {
            throw new IllegalStateException("the memory is still registered on HCA " + hca + "; deregister it first");
        }
        regions[hca] = domain.register(segment, rights);
    }

    /**
     * Deregisters it everywhere, frees it if it was allocated here, and returns the charge. Closing again does nothing.
     *
     * @throws VerbsException {@code BUSY} if a window is bound to it. A device can then still reach the memory, so it
     *     stays allocated and charged until a later call succeeds.
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        Cleanup.inReverse(regions.length, this::deregister);
        if (arena != null) {
            arena.close();
        }
        closed = true;
        budget.release(chargedBytes);
    }

    /** Returns whether a failure means that something has run out, and may pass. */
    static boolean isShortage(VerbsException failure) {
        return failure.reason() == Reason.PIN_LIMIT || failure.reason() == Reason.OUT_OF_RESOURCES;
    }

    static ProtectionDomain[] toArray(List<ProtectionDomain> domains) {
        if (domains.isEmpty()) {
            throw new IllegalArgumentException("give one protection domain for each HCA, and at least one");
        }
        return List.copyOf(domains).toArray(ProtectionDomain[]::new);
    }

    private PinnedMemory registerOrClose(@Nullable ProtectionDomain[] domains) {
        try {
            for (int hca = 0; hca < domains.length; hca++) {
                ProtectionDomain domain = domains[hca];
                if (domain != null) {
                    reregister(hca, domain);
                }
            }
            return this;
        } catch (RuntimeException | Error failure) {
            Cleanup.after(failure, this::close);
            throw failure;
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the pinned memory is closed");
        }
    }

    private static @Nullable PinnedMemory unlessShort(PinBudget budget, long charge, Supplier<PinnedMemory> pin) {
        if (charge > budget.availableBytes()) {
            return null;
        }
        try {
            return pin.get();
        } catch (VerbsException failure) {
            if (isShortage(failure)) {
                return null;
            }
            throw failure;
        }
    }

    private static void reserve(PinBudget budget, long charge) {
        if (!budget.tryReserve(charge)) {
            throw new VerbsException(
                    Reason.PIN_LIMIT,
                    "cannot pin " + charge + " more bytes: the budget has " + budget + "; raise it or pin less");
        }
    }

    private static MemorySegment obtain(Allocator allocator, Arena arena, long bytes) {
        long wanted = wholePages(bytes);
        MemorySegment memory;
        try {
            memory = allocator.allocate(arena, wanted);
        } catch (IOException | OutOfMemoryError failure) {
            throw new VerbsException(
                    Reason.OUT_OF_RESOURCES, "cannot allocate " + wanted + " bytes: " + failure, failure);
        }
        if (!memory.isNative()
                || memory.isReadOnly()
                || memory.byteSize() < wanted
                || memory.address() % PinBudget.PAGE_BYTES != 0) {
            throw new IllegalStateException(
                    "the allocator must return at least " + wanted + " bytes of writable, page-aligned native memory");
        }
        MemorySegment block = memory.asSlice(0, bytes);
        return allocator instanceof StandardAllocator ? block : block.fill((byte) 0);
    }

    static long checkSize(long bytes) {
        if (bytes < 1 || bytes > MAX_BYTES) {
            throw new IllegalArgumentException("a block must have from 1 to " + MAX_BYTES + " bytes, not " + bytes);
        }
        return bytes;
    }

    private static long wholePages(long bytes) {
        return Math.ceilDiv(bytes, PinBudget.PAGE_BYTES) * PinBudget.PAGE_BYTES;
    }
}
