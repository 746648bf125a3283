package dev.verbatim.model.pool;

/**
 * The settings of a pool under test.
 *
 * @param vbufBytes the capacity of a vbuf
 * @param initialVbufs the size of the first region, which may be 0
 * @param growthVbufs the size of later regions
 * @param maxVbufs the cap
 * @param hcas the protection domains
 * @param railsPerHca the rails on each of them
 * @param threadSafe whether the pool takes a lock
 */
public record PoolShape(
        int vbufBytes, int initialVbufs, int growthVbufs, int maxVbufs, int hcas, int railsPerHca, boolean threadSafe) {
    /** Returns the number of rails. */
    public int rails() {
        return hcas * railsPerHca;
    }
}
