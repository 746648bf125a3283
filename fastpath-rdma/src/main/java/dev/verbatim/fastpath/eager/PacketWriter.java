package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.vbuf.Vbuf;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Builds one packet for send/receive at a time: inline if it is short enough, and otherwise in a buffer. */
public final class PacketWriter {
    private final Buffers buffers;
    private final MemorySegment staging;
    private @Nullable Vbuf buffer;

    PacketWriter(Buffers buffers, MemorySegment staging) {
        this.buffers = buffers;
        this.staging = staging;
    }

    /** Returns where to write the packet, or null if the pool is exhausted. */
    @Nullable
    MemorySegment open(Rail rail, int bytes) {
        drop();
        if (bytes <= rail.inlineBytes()) {
            return staging;
        }
        buffer = buffers.takeForSend();
        return buffer == null ? null : buffer.segment();
    }

    void post(Rail rail, int bytes) {
        Vbuf filled = buffer;
        buffer = null;
        if (filled == null) {
            rail.sendInline(staging, bytes);
        } else {
            rail.send(filled, bytes);
        }
    }

    /** Gives up a packet that was opened and never posted, as when its source could not be read. */
    void drop() {
        if (buffer != null) {
            buffers.release(buffer);
            buffer = null;
        }
    }
}
