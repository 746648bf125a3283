package dev.verbatim.ibverbs.abi;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.HashSet;
import java.util.Set;

/**
 * A downcall through a function pointer that takes few values, one for each driver in the process. Each is bound once,
 * so that a call compares the pointer with a constant instead of checking a segment and its scope.
 */
final class InlineCache {
    private static final MethodHandle SAME;
    private static final MethodHandle TO_SEGMENT;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            SAME = lookup.findStatic(
                    InlineCache.class, "same", MethodType.methodType(boolean.class, long.class, long.class));
            TO_SEGMENT = lookup.findStatic(
                    MemorySegment.class, "ofAddress", MethodType.methodType(MemorySegment.class, long.class));
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final MethodHandle downcall;
    private final MutableCallSite site;
    private final Set<Long> bound = new HashSet<>();

    /** Takes a downcall whose first parameter is the function. */
    InlineCache(MethodHandle downcall) {
        this.downcall = downcall;
        this.site = new MutableCallSite(MethodHandles.filterArguments(downcall, 0, TO_SEGMENT));
    }

    /** Returns the downcall with the function as a {@code long}. Calling one that is not bound may allocate. */
    MethodHandle invoker() {
        return site.dynamicInvoker();
    }

    synchronized void bind(long function) {
        if (bound.add(function)) {
            site.setTarget(MethodHandles.guardWithTest(
                    MethodHandles.insertArguments(SAME, 0, function),
                    MethodHandles.dropArguments(downcall.bindTo(MemorySegment.ofAddress(function)), 0, long.class),
                    site.getTarget()));
        }
    }

    @SuppressWarnings("UnusedMethod") // Called through SAME.
    private static boolean same(long one, long other) {
        return one == other;
    }
}
