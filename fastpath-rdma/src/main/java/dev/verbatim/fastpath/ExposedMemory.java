package dev.verbatim.fastpath;

import java.lang.foreign.MemorySegment;

/** Memory that peers may reach, until it is closed. Any thread may use it. */
public interface ExposedMemory extends AutoCloseable {
    /** Returns the memory. */
    MemorySegment segment();

    /** Returns what a peer needs to reach it; send its {@linkplain RemoteMemory#toBytes() byte form}. */
    RemoteMemory handle();

    /**
     * Revokes the handle: once this returns, no peer touches the memory. A peer that tries loses its channel. Closing
     * twice is harmless.
     */
    @Override
    void close();
}
