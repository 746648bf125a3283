package dev.verbatim.verbs;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * A set of flags for one request on a send queue, as in {@code SIGNALED.and(FENCE)}. There is one instance for each
 * combination, so combining allocates nothing and {@code ==} compares.
 */
public final class SendFlags {
    private static final List<String> NAMES = List.of("SIGNALED", "FENCE", "SOLICITED", "INLINE");
    private static final SendFlags[] COMBINATIONS =
            IntStream.range(0, 1 << NAMES.size()).mapToObj(SendFlags::new).toArray(SendFlags[]::new);

    /** No flag: no completion unless it fails, and its slot is freed by polling a later request's completion. */
    public static final SendFlags UNSIGNALED = COMBINATIONS[0];

    /** Gives a completion on success too. */
    public static final SendFlags SIGNALED = COMBINATIONS[1];

    /** Starts only when earlier READs and atomics have completed. */
    public static final SendFlags FENCE = COMBINATIONS[2];

    /** Wakes a receiver that armed its queue for solicited completions only. */
    public static final SendFlags SOLICITED = COMBINATIONS[4];

    /** Copies the data of a SEND or WRITE during the post, so that the source is free at once. */
    public static final SendFlags INLINE = COMBINATIONS[8];

    private final int bits;

    private SendFlags(int bits) {
        this.bits = bits;
    }

    /** Returns the flags of both sets. */
    public SendFlags and(SendFlags others) {
        return COMBINATIONS[bits | others.bits];
    }

    /** Returns whether all the given flags are set. */
    public boolean has(SendFlags flags) {
        return (bits & flags.bits) == flags.bits;
    }

    @Override
    public String toString() {
        StringJoiner names = new StringJoiner("|").setEmptyValue("UNSIGNALED");
        for (int bit = 0; bit < NAMES.size(); bit++) {
            if ((bits & 1 << bit) != 0) {
                names.add(NAMES.get(bit));
            }
        }
        return names.toString();
    }
}
