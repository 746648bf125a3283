package dev.verbatim.examples.kv;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.verbs.Host;
import java.lang.foreign.MemorySegment;
import java.util.zip.CRC32C;

/** A view of one entry of the table, or of a client's copy of one. */
record Entry(MemorySegment memory) {
    static final int BYTES = 128;

    private static final int CHECKSUM = 0;
    private static final int LENGTH = 4;
    private static final int KEY = 8;
    private static final int VALUE = 16;
    private static final int VACANT = -1;

    static final int MAX_VALUE_BYTES = BYTES - VALUE;

    /** Returns where a search for a key looks in its given attempt. Both sides search in this order. */
    static long offset(long key, int attempt, long tableBytes) {
        long home = (key * 0x9E3779B97F4A7C15L) >>> 32;
        return (home + attempt) * BYTES % tableBytes;
    }

    boolean isVacant() {
        return memory.get(JAVA_INT, LENGTH) == VACANT;
    }

    long key() {
        return memory.get(JAVA_LONG, KEY);
    }

    byte[] value() {
        return memory.asSlice(VALUE, memory.get(JAVA_INT, LENGTH)).toArray(JAVA_BYTE);
    }

    void vacate() {
        memory.set(JAVA_INT, LENGTH, VACANT);
        memory.set(JAVA_INT, CHECKSUM, checksum());
    }

    void write(long key, MemorySegment value, Host host) {
        memory.set(JAVA_INT, LENGTH, (int) value.byteSize());
        memory.set(JAVA_LONG, KEY, key);
        host.yieldPoint(); // A simulation may pause the thread here, while clients read on.
        memory.asSlice(VALUE).copyFrom(value);
        memory.set(JAVA_INT, CHECKSUM, checksum());
    }

    boolean isWhole() {
        return memory.get(JAVA_INT, CHECKSUM) == checksum();
    }

    private int checksum() {
        CRC32C crc = new CRC32C();
        crc.update(memory.asSlice(LENGTH).toArray(JAVA_BYTE));
        return (int) crc.getValue();
    }
}
