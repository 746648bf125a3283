package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The memory that large messages land in unless the user provides it. Reusing a block reuses its registration. */
public final class LandingArea {
    private static final long COARSE_BYTES = 1 << 20;
    private static final int MAX_IDLE_BLOCKS = 64;

    private static final long LEAST_DEFAULT_LIMIT = 64 << 20;

    public final LandingLimit limit;

    private final Devices devices;
    private final CounterArray counters;

    private final long maxIdleBytes;
    private final List<Block> idle = new ArrayList<>();
    private long idleBytes;

    /** One allocation. */
    public record Block(Arena arena, MemorySegment memory) {}

    public LandingArea(Devices devices, CounterArray counters) {
        this.devices = devices;
        this.counters = counters;
        this.maxIdleBytes = devices.config.get(Setting.LANDING_BYTES);
        long chosen = devices.config.get(Setting.LANDING_LIMIT);
        this.limit = new LandingLimit(chosen > 0 ? chosen : Math.max(maxIdleBytes, LEAST_DEFAULT_LIMIT));
    }

    static long blockBytes(long length) {
        return length <= COARSE_BYTES
                ? Long.highestOneBit(2 * Math.max(1, length) - 1)
                : Math.ceilDiv(length, COARSE_BYTES) * COARSE_BYTES;
    }

    /** Returns a block for a message that the limit has admitted, with whatever its last user left in it. */
    public Block take(long bytes) {
        long size = blockBytes(bytes);
        for (int index = idle.size() - 1; index >= 0; index--) {
            if (idle.get(index).memory().byteSize() == size) {
                idleBytes -= size;
                return idle.remove(index);
            }
        }
        trimIdle(size);
        Arena arena = devices.host.openArena();
        try {
            Block block = new Block(arena, arena.allocate(size, Long.BYTES));
            counters.add(Counter.LANDING_BYTES, size);
            return block;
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
        trimIdle(block.memory().byteSize());
    }

    public void close() {
        while (!idle.isEmpty()) {
            freeOldest();
        }
    }

    private void trimIdle(long blockBytes) {
        while (idle.size() > MAX_IDLE_BLOCKS || idleBytes > Math.min(maxIdleBytes, limit.spareBytes(blockBytes))) {
            freeOldest();
        }
    }

    private void freeOldest() {
        Block block = idle.removeFirst();
        idleBytes -= block.memory().byteSize();
        counters.add(Counter.LANDING_BYTES, -block.memory().byteSize());
        devices.cache().invalidate(block.memory());
        block.arena().close();
    }
}
