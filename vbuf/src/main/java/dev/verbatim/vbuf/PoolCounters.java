package dev.verbatim.vbuf;

/**
 * A pool's counters at one moment. {@code allocated - free} equals {@code gets - releases}. Later releases may add
 * components.
 *
 * @param allocated vbufs that exist
 * @param free vbufs in the free list
 * @param gets vbufs ever acquired
 * @param releases vbufs ever released
 * @param regions blocks of memory
 * @param exhaustions acquisitions that returned null
 */
public record PoolCounters(int allocated, int free, long gets, long releases, int regions, long exhaustions) {
    /** Returns the number of vbufs that are out. */
    public int inUse() {
        return allocated - free;
    }
}
