package dev.verbatim.model.pool;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.VbufPoolBuilder;
import dev.verbatim.verbs.ProtectionDomain;
import java.util.List;

/**
 * The settings of a pool under test.
 *
 * @param vbufBytes the capacity of a vbuf
 * @param initialVbufs the size of the first region, which may be 0
 * @param growthVbufs the size of later regions
 * @param maxVbufs the cap
 * @param railsPerHca the rails on each protection domain
 * @param threadSafe whether the pool takes a lock
 * @param customAllocator whether its memory is dirty, and may be refused
 */
public record PoolShape(
        int vbufBytes,
        int initialVbufs,
        int growthVbufs,
        int maxVbufs,
        int railsPerHca,
        boolean threadSafe,
        boolean customAllocator) {
    private static final int DEFAULT_BYTES = 12 << 10;
    private static final int DEFAULT_INITIAL = 512;
    private static final int DEFAULT_GROWTH = 256;

    /** Draws settings, mostly so tight that growth and exhaustion are common. */
    static PoolShape draw(Generator generator) {
        int most = generator.pick(1, 3, 8, 8, 64, VbufPool.MAX_VBUFS, Integer.MAX_VALUE);
        int bytes = generator.pick(1, 63, 64, 65, 200, 1000, 4096, 4097, DEFAULT_BYTES);
        boolean roomy = bytes < 100 && generator.oneIn(4);
        return new PoolShape(
                bytes,
                Math.min(most, roomy && generator.oneIn(2) ? DEFAULT_INITIAL : generator.pick(0, 1, 4)),
                roomy ? DEFAULT_GROWTH : generator.pick(1, 1, 2, 5),
                most,
                generator.pick(1, 1, 2, 3),
                generator.oneIn(2),
                generator.oneIn(2));
    }

    long strideBytes() {
        return Math.ceilDiv(vbufBytes, 64) * 64L;
    }

    /** Leaves out the settings that have their documented default. */
    VbufPoolBuilder builder(Machine machine, List<ProtectionDomain> domains) {
        VbufPoolBuilder builder = VbufPool.builder(machine.host, domains).budget(machine.budget.real);
        if (vbufBytes != DEFAULT_BYTES) {
            builder.vbufBytes(vbufBytes);
        }
        if (initialVbufs != Math.min(DEFAULT_INITIAL, maxVbufs)) {
            builder.initialVbufs(initialVbufs);
        }
        if (growthVbufs != DEFAULT_GROWTH) {
            builder.growthVbufs(growthVbufs);
        }
        if (maxVbufs != VbufPool.MAX_VBUFS) {
            builder.maxVbufs(maxVbufs);
        }
        if (railsPerHca > 1) {
            builder.rails(railsPerHca * domains.size());
        }
        return builder.threadSafe(threadSafe).allocator(machine.allocator(customAllocator));
    }
}
