package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Access;
import java.util.List;
import java.util.Set;

/** Sets of rights as bits, since each packet asks for one or two. */
public final class Rights {
    private static final List<Access> ALL = List.of(Access.values());

    private Rights() {}

    public static int bitsOf(Set<Access> rights) {
        int bits = 0;
        // By index, since a bind must not allocate.
        for (int index = 0; index < ALL.size(); index++) {
            bits |= rights.contains(ALL.get(index)) ? bit(ALL.get(index)) : 0;
        }
        return bits;
    }

    public static boolean include(int bits, Access right) {
        return (bits & bit(right)) != 0;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave memory.
    private static int bit(Access right) {
        return 1 << right.ordinal();
    }
}
