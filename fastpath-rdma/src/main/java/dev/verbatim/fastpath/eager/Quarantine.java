package dev.verbatim.fastpath.eager;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;

/** Under hazard checks, holds the last blocks of which the user may have kept a segment, so that a late write shows. */
public final class Quarantine {
    /** What released memory reads as. */
    public static final byte POISON = (byte) 0xDB;

    private static final int BLOCKS = 64;

    private record Held(MemorySegment block, String what, CallSite ended) {}

    private final Inspector inspector;
    private final Scratch scratch;
    private final Deque<Held> held = new ArrayDeque<>(0);

    public Quarantine(Inspector inspector, Scratch scratch) {
        this.inspector = inspector;
        this.scratch = scratch;
    }

    /** Takes a block of the scratch memory, in place of its release. */
    public void add(MemorySegment block, String what) {
        if (!block.scope().isAlive()) {
            return;
        }
        // The newest is the likeliest to have been kept, and an early report comes before any echo.
        if (!held.isEmpty()) {
            check(held.getLast());
        }
        if (held.size() == BLOCKS) {
            releaseOldest();
        }
        held.add(new Held(block.fill(POISON), what, inspector.callSite()));
    }

    public void close() {
        while (!held.isEmpty()) {
            releaseOldest();
        }
    }

    private void releaseOldest() {
        Held oldest = held.remove();
        check(oldest);
        scratch.release(oldest.block());
    }

    private void check(Held entry) {
        MemorySegment block = entry.block();
        for (long offset = 0; offset < block.byteSize(); offset++) {
            if (block.get(ValueLayout.JAVA_BYTE, offset) != POISON) {
                inspector.raise(
                        Hazard.USED_AFTER_RELEASE,
                        entry.what() + " was written to after it had ended" + entry.ended()
                                + "; its segment() must not outlive it");
                block.fill(POISON);
                return;
            }
        }
    }
}
