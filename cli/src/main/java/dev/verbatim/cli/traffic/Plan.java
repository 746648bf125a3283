package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Units;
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

    /** The program. */
    public enum Kind {
        PINGPONG,
        STREAM,
        ALLTOALL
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
