package dev.verbatim.examples.kv;

import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;

/** A hash table that the server's threads write, one at a time, and that clients read without asking. */
final class Table {
    static final int ENTRIES = 256;

    private final Host host;
    private final MemorySegment memory;
    private final Lock lock;

    Table(Host host, Arena arena) {
        this.host = host;
        this.memory = arena.allocate(ENTRIES * Entry.BYTES, Long.BYTES);
        this.lock = host.newLock();
        for (long offset = 0; offset < memory.byteSize(); offset += Entry.BYTES) {
            entryAt(offset).vacate();
        }
    }

    MemorySegment memory() {
        return memory;
    }

    /** Returns false if the table is full. A key never moves, so a client's search cannot miss it. */
    boolean put(long key, MemorySegment value) {
        lock.lock();
        try {
            for (int attempt = 0; attempt < ENTRIES; attempt++) {
                Entry entry = entryAt(Entry.offset(key, attempt, memory.byteSize()));
                if (entry.isVacant() || entry.key() == key) {
                    entry.write(key, value, host);
                    return true;
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    private Entry entryAt(long offset) {
        return new Entry(memory.asSlice(offset, Entry.BYTES));
    }
}
