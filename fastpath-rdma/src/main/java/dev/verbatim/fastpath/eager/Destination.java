package dev.verbatim.fastpath.eager;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector.Watch;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The hazard check on the user's memory that a read or a large message fills. It steps aside while the memory is filled,
 * and then goes on until the user is told. Memory that has been freed before that fails the channel, which says enough.
 */
public final class Destination implements Watch {
    /** Checks nothing. */
    public static final Destination UNWATCHED = new Destination();

    private final MemorySegment memory;
    private final String operation;
    private final CallSite site;
    /** Null once it has ended. */
    private @Nullable Watches watches;

    private Watch watch = Watch.NONE;
    private boolean lent;

    private Destination() {
        memory = MemorySegment.NULL;
        operation = "";
        site = CallSite.UNKNOWN;
    }

    Destination(Watches watches, MemorySegment memory, String operation) {
        this.watches = watches;
        this.memory = memory;
        this.operation = operation;
        this.site = watches.inspector.callSite();
        Map.Entry<Long, Destination> below = watches.filling.lowerEntry(memory.address() + memory.byteSize());
        if (below != null && memory.asOverlappingSlice(below.getValue().memory).isPresent()) {
            Destination other = below.getValue();
            watches.inspector.raise(
                    Hazard.OVERLAPPING_DESTINATIONS,
                    "the buffer of " + operation + ", started" + site + ", overlaps that of " + other.operation
                            + ", started" + other.site + ", which is still in flight");
            return;
        }
        watch(watches, memory, operation);
    }

    /** Comes before a device may write any of it. */
    public void lendToDevice() {
        if (watches != null && !lent) {
            lent = true;
            stepAside();
            watches.filling.put(memory.address(), this);
        }
    }

    /** Comes before each copy into it. Copies go from front to back. */
    public void beforeCopy(long offset) {
        if (watches != null && offset == 0) {
            stepAside();
        }
    }

    /** Comes after each copy into it. */
    public void afterCopy(long offset, long bytes) {
        if (watches != null && offset == 0 && bytes < memory.byteSize()) {
            watchAgain(watches, memory.asSlice(0, bytes));
        }
    }

    /** Comes when all of it has been filled. */
    public void filled() {
        if (watches != null) {
            watches.filling.remove(memory.address(), this);
            stepAside();
            watchAgain(watches, memory);
        }
    }

    @Override
    public void end(boolean check) {
        if (watches != null) {
            watches.filling.remove(memory.address(), this);
            watches = null;
            watch.end(check);
        }
    }

    private void stepAside() {
        watch.end(memory.scope().isAlive());
    }

    /** The inspector adds the present line, which is no longer the one that began the operation. */
    private void watchAgain(Watches owner, MemorySegment part) {
        watch(owner, part, operation + ", begun" + site + " and not given back by the call");
    }

    private void watch(Watches owner, MemorySegment part, String name) {
        if (part.scope().isAlive()) {
            watch = owner.inspector.watchDestination(part, () -> name);
        }
    }
}
