package dev.verbatim.vbuf.cache;

import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.sites.UseSites;
import dev.verbatim.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A registration on every HCA that contains the range asked of a {@link RegistrationCache}, and maybe more. Each
 * successful {@code acquire} needs one {@link #release}. All who hold the registration share this object, unless hazard
 * checks are on; then each gets its own, so that every stale use is caught.
 *
 * <p>Its methods throw {@code IllegalStateException} once it is released or the cache is closed.
 */
public final class Registration {
    private final RegistrationCache cache;
    private final Entry entry;

    /** The references taken through this object. Guarded as the cache is. */
    int holds;

    /** Kept only with hazard checks on. */
    UseSites useSites = UseSites.UNKNOWN;

    Registration(RegistrationCache cache, Entry entry) {
        this.cache = cache;
        this.entry = entry;
    }

    /** Returns the region on one HCA. */
    public MemoryRegion region(int hca) {
        return memory().region(hca);
    }

    /** Returns the registered memory, as {@link dev.verbatim.vbuf.Vbuf#local} takes it. It stays the cache's to close. */
    public PinnedMemory memory() {
        checkHeld();
        return entry.memory;
    }

    /**
     * Translates an offset in a segment to an offset in the regions.
     *
     * @throws IndexOutOfBoundsException if that place is not in the registration
     */
    public long offsetOf(MemorySegment segment, long offset) {
        return Objects.checkIndex(segment.address() + offset - entry.start, memory().length());
    }

    /** Gives up one reference. The requests that name the regions must have completed, and windows on them be unbound. */
    public void release() {
        cache.release(this, entry);
    }

    void checkHeld() {
        if (holds == 0 || entry.references == 0) {
            throw new IllegalStateException("the registration has been released, or its cache is closed" + useSites);
        }
    }
}
