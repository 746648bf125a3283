package dev.verbatim.vbuf.cache;

import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.inspect.Inspector;
import org.jspecify.annotations.Nullable;

/** What the cache knows about one registration. */
final class Entry extends Span {
    final PinnedMemory memory;
    final int rights;
    final Registration handle;

    /** Where requests find it; null if it serves one operation or has been retired, and closes with its last user. */
    @Nullable
    RangeIndex index;

    /** Its place in the order in which its index got its entries. */
    long serial;

    /** Whether the user has pinned it, so that it is never evicted. */
    boolean permanent;

    int references;

    /** While it is idle, with hazard checks on. */
    Inspector.@Nullable Watch watch;

    @Nullable
    Entry older;

    @Nullable
    Entry newer;

    Entry(RegistrationCache cache, PinnedMemory memory, int rights) {
        this.memory = memory;
        this.rights = rights;
        this.handle = new Registration(cache, this);
        cover(memory.segment().address(), memory.length());
    }
}
