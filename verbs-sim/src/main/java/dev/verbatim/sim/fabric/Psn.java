package dev.verbatim.sim.fabric;

/** Arithmetic on packet sequence numbers, which have 24 bits and wrap. */
public final class Psn {
    /** Half the space: the most packets that can be outstanding while old and new are told apart. */
    public static final int WINDOW = 1 << 23;

    private Psn() {}

    public static int wrap(long count) {
        return (int) count & 0xFF_FFFF;
    }

    /** Returns how far {@code psn} is ahead of {@code base}; negative if it is behind. */
    public static int distance(long base, int psn) {
        return (psn - (int) base) << 8 >> 8;
    }
}
