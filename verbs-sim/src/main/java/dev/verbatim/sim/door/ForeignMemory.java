package dev.verbatim.sim.door;

/** The address space of a process outside the JVM. It deals with an address that it cannot reach, and does not throw. */
public interface ForeignMemory {
    void read(long address, byte[] bytes, int position, int count);

    /** Writes the last eight bytes after all others, since the process may be spinning on them. */
    void write(long address, byte[] bytes, int position, int count);
}
