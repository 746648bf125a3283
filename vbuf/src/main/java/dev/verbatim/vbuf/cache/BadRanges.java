package dev.verbatim.vbuf.cache;

import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;

/**
 * The latest requests that a device refused as bad memory. Only the same request matches: a part of the range, or fewer
 * rights, may well be good.
 */
final class BadRanges {
    private static final int LIMIT = 256;

    private record Request(MemorySegment.Scope scope, long start, long end, int rights) {}

    private final LinkedHashSet<Request> requests = new LinkedHashSet<>();

    boolean contains(MemorySegment.Scope scope, Span range, int rights) {
        return !requests.isEmpty() && requests.contains(new Request(scope, range.start, range.end, rights));
    }

    void add(MemorySegment.Scope scope, Span range, int rights) {
        requests.add(new Request(scope, range.start, range.end, rights));
        if (requests.size() > LIMIT) {
            requests.removeFirst();
        }
    }

    void forget(MemorySegment.Scope scope) {
        requests.removeIf(request -> request.scope.equals(scope));
    }
}
