package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Internals;
import java.util.IdentityHashMap;

/**
 * Gives objects their identity hashes by the seed. Each class has a series of its own, so what the JDK hashes as it loads
 * classes, or a static field's object in the first run alone, shifts little else.
 */
final class IdentityHashes {
    private final long seed;
    private final IdentityHashMap<Class<?>, long[]> series = new IdentityHashMap<>();

    IdentityHashes(long seed) {
        this.seed = seed;
    }

    void choose(Object object) {
        if (object instanceof Class<?> type) {
            Internals.setHash(object, World.mix(nameOf(type)));
        } else if (!(object instanceof Enum || object instanceof Number)) {
            long[] last = series.computeIfAbsent(object.getClass(), type -> {
                Internals.setHash(type, World.mix(nameOf(type)));
                return new long[] {World.mix(seed) + ((long) nameOf(type) << Integer.SIZE)};
            });
            Internals.setHash(object, World.mix(++last[0]));
        }
    }

    /** The name of a lambda's class ends in an address. */
    private static int nameOf(Class<?> type) {
        return type.getName().split("/", 2)[0].hashCode();
    }
}
