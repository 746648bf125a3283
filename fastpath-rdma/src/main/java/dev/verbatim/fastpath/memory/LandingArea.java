package dev.verbatim.fastpath.memory;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.device.Devices;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The memory that large messages land in unless the user provides it. Reusing a block reuses its registration. */
public final class LandingArea {
    private static final long COARSE_BYTES = 1 << 20;
    private static final int MAX_IDLE_BLOCKS = 64;

    private final Devices devices;
    private final long maxIdleBytes;
    private final List<Block> idle = new ArrayList<>();
    private long idleBytes;

    /** One allocation. */
    public record Block(Arena arena, MemorySegment memory) {}

    public LandingArea(Devices devices) {
        this.devices = devices;
        this.maxIdleBytes = devices.config().get(Setting.LANDING_BYTES);
    }

    /** Returns a block of at least the given size, with whatever its last user left in it. */
    public Block take(long bytes) {
        long size = bytes <= COARSE_BYTES
                ? Long.highestOneBit(2 * bytes - 1)
                : Math.ceilDiv(bytes, COARSE_BYTES) * COARSE_BYTES;
        for (int index = idle.size() - 1; index >= 0; index--) {
            if (idle.get(index).memory().byteSize() == size) {
                idleBytes -= size;
                return idle.remove(index);
            }
        }
        Arena arena = devices.host().openArena();
        try {
            return new Block(arena, arena.allocate(size, Long.BYTES));
        } catch (OutOfMemoryError exhausted) {
            arena.close();
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    "there is no memory for a message of " + bytes + " bytes; lower " + Setting.MAX_MESSAGE_BYTES,
                    exhausted);
        }
    }

    public void release(Block block) {
        idle.add(block);
        idleBytes += block.memory().byteSize();
        while (idle.size() > MAX_IDLE_BLOCKS || idleBytes > maxIdleBytes) {
            freeOldest();
        }
    }

    public void close() {
        while (!idle.isEmpty()) {
            freeOldest();
        }
    }

    private void freeOldest() {
        Block block = idle.removeFirst();
        idleBytes -= block.memory().byteSize();
        devices.cache().invalidate(block.memory());
        block.arena().close();
    }
}
