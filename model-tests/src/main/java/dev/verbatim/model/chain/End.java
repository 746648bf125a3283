package dev.verbatim.model.chain;

import java.util.Objects;
import java.util.random.RandomGenerator;

/**
 * Names one end of a link: a queue pair, or a channel.
 *
 * @param side where it is
 * @param link from 0 to {@link #LINKS} - 1
 */
public record End(Side side, int link) {
    /** The most links in a chain. */
    public static final int LINKS = 2;

    /** Checks the link. */
    public End {
        Objects.checkIndex(link, LINKS);
    }

    /** Draws any end. */
    public static End draw(RandomGenerator random) {
        return new End(random.nextBoolean() ? Side.A : Side.B, random.nextInt(LINKS));
    }

    /** Returns the link's other end. */
    public End peer() {
        return new End(side.other(), link);
    }

    @Override
    public String toString() {
        return side.name() + link;
    }
}
