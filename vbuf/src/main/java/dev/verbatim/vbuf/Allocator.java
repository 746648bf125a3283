package dev.verbatim.vbuf;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Where pools, rings and heaps get their memory. Replace it to use huge pages or a chosen NUMA node.
 *
 * {@snippet :
 * Allocator hugePages = (arena, bytes) -> {
 *     Path path = Files.createTempFile(Path.of("/dev/hugepages"), "vbuf", null);
 *     try (FileChannel file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE)) {
 *         return file.map(READ_WRITE, 0, Math.ceilDiv(bytes, 2 << 20) * (2 << 20), arena);
 *     }
 * };
 * }
 */
@FunctionalInterface
public interface Allocator {
    /** Returns the allocator that takes ordinary pages from the arena. */
    static Allocator standard() {
        return StandardAllocator.INSTANCE;
    }

    /**
     * Returns at least {@code bytes} of writable native memory that starts on a page boundary. The caller zeroes it.
     *
     * @param arena opened for this block alone, and closed once it is deregistered; closing it must free the memory
     * @param bytes a positive multiple of {@link PinBudget#PAGE_BYTES}
     * @throws IOException if there is no such memory
     */
    MemorySegment allocate(Arena arena, long bytes) throws IOException;
}
