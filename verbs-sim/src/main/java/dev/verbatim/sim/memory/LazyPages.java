package dev.verbatim.sim.memory;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed memory that takes no room until it is written. An arena writes every zero itself, so these are private mappings
 * of one empty file. The file and the limit on mappings belong to the process, and decide only what memory costs.
 */
public final class LazyPages {
    private static final long PAGE_BYTES = 4096;

    // A small block is not worth a mapping, and a huge one is a payload, all of which gets written.
    private static final long LEAST_BYTES = 32 << 10;
    private static final long MOST_BYTES = 16 << 20;

    /** Linux gives a process 65,530 by default, and a JVM that has none left dies. */
    private static final int MOST_MAPPINGS = 40_000;

    private static final TreeMap<Long, MemorySegment> MAPPINGS = new TreeMap<>();
    private static @Nullable FileChannel file;

    private LazyPages() {}

    /** Returns null if such memory is not worth having or cannot be had. */
    static synchronized @Nullable MemorySegment tryAllocate(Arena arena, long bytes, long alignment) {
        boolean aligned = Long.bitCount(alignment) == 1 && alignment > 0 && alignment <= PAGE_BYTES;
        if (!aligned || bytes < LEAST_BYTES || bytes > MOST_BYTES || MAPPINGS.size() >= MOST_MAPPINGS) {
            return null;
        }
        // A channel that an interrupted thread uses is closed.
        boolean interrupted = Thread.interrupted();
        try {
            if (file == null || !file.isOpen()) {
                file = FileChannel.open(Files.createTempFile("verbatim", null), READ, WRITE, DELETE_ON_CLOSE);
            }
            MemorySegment memory = file.map(FileChannel.MapMode.PRIVATE, 0, bytes, arena);
            MAPPINGS.put(memory.address(), memory);
            return memory;
        } catch (IOException | UnsupportedOperationException unavailable) {
            return null;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Notes that the arena of a mapping has been closed. */
    static synchronized void forget(MemorySegment memory) {
        MAPPINGS.computeIfPresent(memory.address(), (_, known) -> known.scope().isAlive() ? known : null);
    }

    /** Returns whether mapped memory came from here, and so stands for anonymous memory. */
    public static synchronized boolean contains(MemorySegment memory) {
        Map.Entry<Long, MemorySegment> below = MAPPINGS.floorEntry(memory.address());
        return below != null
                && below.getValue().scope().isAlive()
                && memory.address() - below.getKey() < below.getValue().byteSize();
    }
}
