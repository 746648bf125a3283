package dev.verbatim.fastpath.transport;

import dev.verbatim.vbuf.Vbuf;
import org.jspecify.annotations.Nullable;

/** Learns that a request has succeeded. It runs inside a poll, so it only takes note. */
@FunctionalInterface
public interface WorkListener {
    /** The buffer is the one that the request was posted with, and returns to the pool after this call. */
    void completed(long argument, @Nullable Vbuf buffer);
}
