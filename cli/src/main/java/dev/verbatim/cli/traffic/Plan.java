package dev.verbatim.cli.traffic;

import dev.verbatim.cli.platform.Memory;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Units;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * What all ranks of a run must agree on.
 *
 * @param size the bytes in each message
 * @param count the round trips, messages or rounds
 */
public record Plan(Kind kind, long size, int count, long seed) {
    private static final int VERSION = 0x56420001;
    private static final int BYTES = 3 * Integer.BYTES + 2 * Long.BYTES;

    private static final int HEAP_BYTES_PER_RAIL = 12 << 10;

    /** The program. */
    public enum Kind {
        PINGPONG,
        STREAM,
        ALLTOALL
    }

    /** Estimates what some of a run's ranks take. The heap's share is measured, and the rest follows from the settings. */
    public Memory memory(EndpointConfig config, int ranks, int ranksHere) {
        double peers = ranks - 1;
        double buffers = Math.max(
                config.get(Setting.POOL_INITIAL),
                config.get(Setting.SHARED_RECEIVES) ? 0 : peers * config.rails() * config.get(Setting.WINDOW));
        if (config.get(Setting.POOL_MAX) > 0) {
            buffers = Math.min(buffers, config.get(Setting.POOL_MAX));
        }
        double rings = count < config.get(Setting.RING_THRESHOLD) ? 0 : Math.min(peers, config.get(Setting.RING_LIMIT));
        double payloads = switch (kind) {
            case PINGPONG -> 2.0 * size;
            case STREAM -> size;
            case ALLTOALL -> size + Math.max((double) size, Math.min(peers * size, AllToAll.BATCH_BYTES));
        };
        double heap = peers * config.rails() * HEAP_BYTES_PER_RAIL;
        double bytes = buffers * config.get(Setting.BUFFER_BYTES)
                + 2 * rings * config.get(Setting.RING_SLOTS) * config.get(Setting.RING_SLOT_BYTES)
                + payloads;
        return new Memory(ranksHere * (bytes + heap), ranksHere * heap);
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(VERSION)
                .putInt(List.of(Kind.values()).indexOf(kind))
                .putLong(size)
                .putInt(count)
                .putLong(seed)
                .array();
    }

    static Plan of(byte[] bytes) {
        ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length == BYTES && fields.getInt() == VERSION) {
            int kind = fields.getInt();
            long size = fields.getLong();
            int count = fields.getInt();
            if (kind >= 0 && kind < Kind.values().length && size >= 0 && count > 0) {
                return new Plan(Kind.values()[kind], size, count, fields.getLong());
            }
        }
        throw new Failure("the peer is another program, or another release of this one");
    }

    /** Returns the command line that asks for it. */
    @Override
    public String toString() {
        return Units.words(kind) + " --size " + size + " --count " + count + " --seed " + seed;
    }
}
