package dev.verbatim.vbuf;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link VbufPool}. A setter throws {@code IllegalArgumentException} for a value out of range, and
 * {@link #build} checks the values against each other. Not thread-safe.
 */
public final class VbufPoolBuilder {
    private static final int DEFAULT_INITIAL_VBUFS = 512;

    private final Host host;
    private final List<ProtectionDomain> domains;
    private long vbufBytes = 12 << 10;
    private OptionalInt initialVbufs = OptionalInt.empty();
    private int growthVbufs = 256;
    private int maxVbufs = VbufPool.MAX_VBUFS;
    private Rails rails;
    private boolean threadSafe;
    private Allocator allocator = Allocator.standard();
    private @Nullable PinBudget budget;

    VbufPoolBuilder(Host host, List<ProtectionDomain> domains) {
        this.host = requireNonNull(host, "host");
        this.domains = List.of(PinnedMemory.toArray(domains));
        this.rails = new Rails(domains.size(), domains.size());
    }

    /** Sets the capacity of each vbuf. The default is 12 KiB. */
    public VbufPoolBuilder vbufBytes(long bytes) {
        checkRange("vbufBytes", bytes, 1, PinnedMemory.MAX_BYTES);
        vbufBytes = bytes;
        return this;
    }

    /** Sets how many vbufs the pool starts with, which may be none. The default is 512, or the cap if that is less. */
    public VbufPoolBuilder initialVbufs(int count) {
        checkRange("initialVbufs", count, 0, VbufPool.MAX_VBUFS);
        initialVbufs = OptionalInt.of(count);
        return this;
    }

    /** Sets how many vbufs a growth adds, if the cap and the budget have room for all. The default is 256. */
    public VbufPoolBuilder growthVbufs(int count) {
        checkRange("growthVbufs", count, 1, VbufPool.MAX_VBUFS);
        growthVbufs = count;
        return this;
    }

    /** Sets the cap. The default is {@link VbufPool#MAX_VBUFS}, and any greater number means the same. */
    public VbufPoolBuilder maxVbufs(int count) {
        checkRange("maxVbufs", count, 1, Integer.MAX_VALUE);
        maxVbufs = Math.min(count, VbufPool.MAX_VBUFS);
        return this;
    }

    /** Sets the number of rails, a multiple of the number of HCAs. The default is one for each. */
    public VbufPoolBuilder rails(int count) {
        rails = new Rails(count, domains.size());
        return this;
    }

    /** Sets whether several threads may use the pool at once, at the price of a lock. By default they may not. */
    public VbufPoolBuilder threadSafe(boolean shared) {
        threadSafe = shared;
        return this;
    }

    /** Sets where memory comes from. The default is {@link Allocator#standard()}. */
    public VbufPoolBuilder allocator(Allocator source) {
        allocator = requireNonNull(source, "allocator");
        return this;
    }

    /** Sets the budget to charge. By default there is no limit. */
    public VbufPoolBuilder budget(PinBudget shared) {
        budget = requireNonNull(shared, "budget");
        return this;
    }

    /**
     * Creates the pool with its first region. A failure leaves nothing behind.
     *
     * @throws IllegalArgumentException if the pool would start above its cap, a region would be too large to address,
     *     or the budget could never hold one vbuf
     * @throws VerbsException as {@link PinnedMemory#allocate} does
     */
    public VbufPool build() {
        int initial = initialVbufs.orElse(Math.min(DEFAULT_INITIAL_VBUFS, maxVbufs));
        checkRange("initialVbufs, given maxVbufs,", initial, 0, maxVbufs);
        long stride = VbufPool.strideBytes(vbufBytes);
        int largestRegion = Math.max(initial, Math.min(growthVbufs, maxVbufs));
        checkRange("the vbufs in a region, given vbufBytes,", largestRegion, 1, PinnedMemory.MAX_BYTES / stride);
        PinBudget charged = budget == null ? PinBudget.unlimited() : budget;
        checkRange(
                "the budget, to hold one vbuf,",
                charged.limitBytes(),
                charged.chargeToAllocate(stride, domains.size()),
                Long.MAX_VALUE);

        Regions regions = new Regions(host, domains, allocator, charged);
        VbufPool pool = new VbufPool(host, regions, rails, vbufBytes, growthVbufs, maxVbufs, threadSafe);
        try {
            if (initial > 0) {
                pool.grow(initial);
            }
        } catch (RuntimeException | Error failure) {
            Cleanup.after(failure, regions::close);
            throw failure;
        }
        return pool;
    }

    private static void checkRange(String name, long value, long least, long most) {
        if (value < least || value > most) {
            String bound = value < least ? "at least " + least : "at most " + most;
            throw new IllegalArgumentException(name + " must be " + bound + ", not " + value);
        }
    }
}
