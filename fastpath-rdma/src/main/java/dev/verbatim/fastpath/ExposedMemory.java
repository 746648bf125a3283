package dev.verbatim.fastpath;

import dev.verbatim.verbs.Hazard;
import java.lang.foreign.MemorySegment;

/** Memory that peers may reach, until it is closed. Any thread may use it. */
public interface ExposedMemory extends AutoCloseable {
    /** Returns the memory. */
    MemorySegment segment();

    /** Returns what a peer needs to reach it; send its {@linkplain RemoteMemory#toBytes() byte form}. */
    RemoteMemory handle();

    /**
     * Tells a simulation that the program commits a hazard on this memory on purpose, as one does that changes it
     * under its peers' reads and has them check what they get. A real device takes no notice.
     */
    void waive(Hazard hazard);

    /**
     * Revokes the handle: once this returns, no peer touches the memory. A peer that tries loses its channel. Closing
     * twice is harmless.
     */
    @Override
    void close();
}
