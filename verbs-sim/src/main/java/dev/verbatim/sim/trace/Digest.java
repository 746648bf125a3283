package dev.verbatim.sim.trace;

/** A running hash of what a simulation has done. Two runs with the same digest took the same course. */
public final class Digest {
    private static final long GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15L;

    private long state;

    public void add(long value) {
        state = (Long.rotateLeft(state, 23) ^ value) * GOLDEN_RATIO + 1;
    }

    public long value() {
        return state ^ (state >>> 32);
    }
}
