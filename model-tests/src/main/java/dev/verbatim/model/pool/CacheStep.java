package dev.verbatim.model.pool;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.vbuf.PinBudget;
import java.util.random.RandomGenerator;

/** One thing that the user of a registration cache does. Any step may follow any other. */
public sealed interface CacheStep {
    /** How many blocks of memory the user has. */
    int BLOCKS = 3;

    /** The size of each. */
    int BLOCK_BYTES = 3 * PinBudget.PAGE_BYTES;

    /** Where a block's memory comes from. */
    enum Origin {
        ARENA,
        READ_ONLY,
        /** Its scope does not tell when it is freed. */
        DIRECT_BUFFER,
        HEAP
    }

    /** The rights that are asked for. */
    enum Use {
        SOURCE,
        DESTINATION,
        REMOTE
    }

    /** Asks for a registration of a range, and holds it. */
    record Acquire(int block, int offset, int length, Use use) implements CacheStep {}

    /** Sends the range of a held registration through one HCA. */
    record Carry(int pick, int hca) implements CacheStep {}

    /** Gives a held registration up. */
    record Drop(int pick) implements CacheStep {}

    /** Pins a whole block as a source. */
    record Pin(int block) implements CacheStep {}

    /** Has the cache forget a block. */
    record Invalidate(int block) implements CacheStep {}

    /** Frees a block, and allocates another in its place. */
    record Replace(int block, Origin origin) implements CacheStep {}

    /** Has the cache close all that is idle. */
    record Evict() implements CacheStep {}

    /** Draws a step. Ranges lie on a coarse grid, so that they often contain one another. */
    static CacheStep draw(RandomGenerator random) {
        Dice dice = new Dice(random);
        int block = random.nextInt(BLOCKS);
        int offset = dice.pick(0, 0, 100, PinBudget.PAGE_BYTES);
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3, 4, 5 ->
                new Acquire(
                        block,
                        offset,
                        dice.pick(1, 200, PinBudget.PAGE_BYTES, BLOCK_BYTES - offset),
                        dice.pick(Use.SOURCE, Use.SOURCE, Use.DESTINATION, Use.REMOTE));
            case 6, 7 -> new Carry(random.nextInt(8), random.nextInt(8));
            case 8, 9, 10, 11, 12 -> new Drop(random.nextInt(8));
            case 13 -> dice.pick(new Pin(block), new Invalidate(block), new Evict());
            default -> new Replace(block, dice.oneIn(2) ? Origin.ARENA : dice.pick(Origin.values()));
        };
    }
}
