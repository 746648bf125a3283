package dev.verbatim.vbuf.cache;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Tells the scopes that end when their memory is freed from those that look alive for ever. */
final class Scopes {
    /**
     * The JDK has no query for this, but gives each kind of scope its own class. Listing the good ones errs on the safe
     * side: an unknown kind is merely not cached.
     */
    private static final List<Class<?>> CLOSABLE = List.of(kindOf(Arena.ofConfined()), kindOf(Arena.ofShared()));

    private static final Class<?> AUTOMATIC = Arena.ofAuto().scope().getClass();

    private Scopes() {}

    static boolean tracksMemory(MemorySegment.Scope scope) {
        return canEnd(scope) || AUTOMATIC.equals(scope.getClass());
    }

    /** Returns whether it can end while it is referred to, which an automatic arena's cannot. */
    static boolean canEnd(MemorySegment.Scope scope) {
        return CLOSABLE.contains(scope.getClass());
    }

    private static Class<?> kindOf(Arena arena) {
        try (arena) {
            return arena.scope().getClass();
        }
    }
}
