package dev.verbatim.verbs;

/** Range checks for the values of this package. */
final class Ranges {
    static final int MAX_24_BITS = 0xFF_FFFF;

    private Ranges() {}

    static int within(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    static int atLeast(String name, int value, int least) {
        if (value < least) {
            throw new IllegalArgumentException(name + " must be at least " + least + ", not " + value);
        }
        return value;
    }
}
