package dev.verbatim.verbs;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** A right to a region, a window or a queue pair. Local reading is always allowed. */
public enum Access {
    /** The local device may write: needed for receives, and for the results of READs and atomics. */
    LOCAL_WRITE,
    /** Peers may WRITE. On a region, needs {@link #LOCAL_WRITE}. */
    REMOTE_WRITE,
    /** Peers may READ. */
    REMOTE_READ,
    /** Peers may run atomics. On a region, needs {@link #LOCAL_WRITE}. */
    REMOTE_ATOMIC,
    /** Memory windows may be bound to the region. */
    BIND_WINDOW;

    /** Returns whether this right is one that peers exercise. */
    public boolean isRemote() {
        return this == REMOTE_WRITE || this == REMOTE_READ || this == REMOTE_ATOMIC;
    }

    /** Returns an unmodifiable set which, unlike {@code Set.of}, iterates in the same order in every JVM. */
    public static Set<Access> setOf(Access... rights) {
        return setOf(Arrays.asList(rights));
    }

    /** Returns an unmodifiable copy that iterates in declaration order. */
    public static Set<Access> setOf(Collection<Access> rights) {
        EnumSet<Access> set = EnumSet.noneOf(Access.class);
        set.addAll(rights);
        return Collections.unmodifiableSet(set);
    }
}
