package dev.verbatim.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** Pinned memory that a device may touch. Its accessors throw {@code IllegalStateException} once it is closed. */
public interface MemoryRegion extends AutoCloseable {
    /** Returns its protection domain. */
    ProtectionDomain domain();

    /** Returns the memory. */
    MemorySegment segment();

    /** Returns the address by which the device knows the first byte. It need not be {@code segment().address()}. */
    long address();

    /** Returns the number of bytes. */
    long length();

    /** Returns the rights that it was registered with. */
    Set<Access> rights();

    /** Returns the key for local buffers, the lkey. */
    int localKey();

    /** Returns the key for peers, the rkey. */
    int remoteKey();

    /** Returns what a peer needs to reach the whole region. */
    RemoteRegion remote();

    /** Tells a simulation that the program does this on purpose with this region. It does nothing on a real device. */
    void waive(Hazard hazard);

    /**
     * Deregisters the memory, after which the device does not touch it and requests that name it fail.
     *
     * @throws VerbsException {@code BUSY} if a window is bound to it
     */
    @Override
    void close();
}
