package dev.verbatim.fastpath.rendezvous;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The segments of the {@code ByteBuffer}s that an endpoint last sent large messages from, since making one allocates. */
public final class BufferSegments {
    private static final int REMEMBERED = 64;

    /** Weak, so that the user's buffers can be freed. A collection costs a new segment, and changes nothing else. */
    private final List<WeakReference<View>> views = new ArrayList<>(0);

    private int oldest;

    private static final class View {
        final ByteBuffer buffer;
        final MemorySegment whole;

        View(ByteBuffer buffer) {
            this.buffer = buffer;
            this.whole = MemorySegment.ofBuffer(buffer.duplicate().clear());
        }
    }

    /** Returns all of a buffer, whatever its position and limit. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    public MemorySegment of(ByteBuffer buffer) {
        for (int index = 0; index < views.size(); index++) {
            View view = views.get(index).get();
            if (view != null && view.buffer == buffer) {
                return view.whole;
            }
        }
        View added = new View(buffer);
        if (views.size() < REMEMBERED) {
            views.add(new WeakReference<>(added));
        } else {
            views.set(oldest, new WeakReference<>(added));
            oldest = (oldest + 1) % REMEMBERED;
        }
        return added.whole;
    }
}
