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
    public static final SendFlags SIGNALED = COMBINATIONS[2];

    /** Starts only when earlier READs and atomics have completed. */
    public static final SendFlags FENCE = COMBINATIONS[1];

    /** Wakes a receiver that armed its queue for solicited completions only. */
    public static final SendFlags SOLICITED = COMBINATIONS[4];

    /** Copies the data of a SEND or WRITE during the post, so that the source is free at once. */
    public static final SendFlags INLINE = COMBINATIONS[8];

    private static final List<SendFlags> NAMED = List.of(SIGNALED, FENCE, SOLICITED, INLINE);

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
        return (flags.bits & ~bits) == 0;
    }

    /** Returns the flags as libibverbs numbers them in {@code enum ibv_send_flags}. */
    public int bits() {
        return bits;
    }

    @Override
    public String toString() {
        StringJoiner names = new StringJoiner("|").setEmptyValue("UNSIGNALED");
        for (int index = 0; index < NAMES.size(); index++) {
            if (has(NAMED.get(index))) {
                names.add(NAMES.get(index));
            }
        }
        return names.toString();
    }
}
