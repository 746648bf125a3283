package dev.verbatim.model.chain;

import java.util.random.RandomGenerator;

/**
 * Draws the parts of actions.
 *
 * @param random the source
 */
public record Generator(RandomGenerator random) {
    /** Returns true once in so many throws. */
    public boolean oneIn(int rarity) {
        return random.nextInt(rarity) == 0;
    }

    /** Returns any of the choices. */
    @SafeVarargs
    public final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
