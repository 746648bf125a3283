package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.verbs.inspect.Inspector.Watch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The bytes of one large message, as the user gave them. Objects are reused. */
final class Source {
    private final BufferSegments bufferSegments;
    private final MemorySegment probe = MemorySegment.ofArray(new byte[1]);
    private SourceKind kind = SourceKind.SEGMENT;
    private @Nullable Object holder;
    private long offset;

    Source(BufferSegments bufferSegments) {
        this.bufferSegments = bufferSegments;
    }

    /** Takes what the user gave, and throws if it cannot be read. */
    void set(SourceKind givenKind, Object given, long givenOffset) {
        givenKind.copy(given, givenOffset, probe, 0, 1);
        if (givenKind != SourceKind.BUFFER) {
            point(givenKind, given, givenOffset);
            return;
        }
        // Unlike a buffer, its array or segment can be copied in bulk.
        ByteBuffer buffer = (ByteBuffer) given;
        if (buffer.hasArray()) {
            point(SourceKind.ARRAY, buffer.array(), buffer.arrayOffset() + givenOffset);
        } else {
            point(SourceKind.SEGMENT, bufferSegments.of(buffer), givenOffset);
        }
    }

    /** Returns the segment that has the message at {@link #offset()}, or null if it can only be copied. */
    @Nullable
    MemorySegment segment() {
        return kind == SourceKind.SEGMENT ? (MemorySegment) holder : null;
    }

    long offset() {
        return offset;
    }

    /** Copies from a position in the message. */
    void copy(long position, MemorySegment destination, long destinationOffset, int length) {
        kind.copy(requireNonNull(holder), offset + position, destination, destinationOffset, length);
    }

    Watch watch(Watches watches, long length, Object operation) {
        return watches.source(kind, requireNonNull(holder), offset, length, operation);
    }

    void clear() {
        holder = null;
    }

    private void point(SourceKind newKind, Object newHolder, long newOffset) {
        kind = newKind;
        holder = newHolder;
        offset = newOffset;
    }
}
