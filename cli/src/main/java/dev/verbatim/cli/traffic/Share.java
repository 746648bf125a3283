package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Counter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one rank did.
 *
 * @param verified the messages that it received and found right
 * @param hash the hash of their payloads
 * @param elapsedNanos the time that it took, by its host's clock
 * @param sent the messages that it sent, by each of {@link #PATHS}
 */
public record Share(long verified, long hash, long elapsedNanos, List<Long> sent) {
    /** The ways that a message can take. */
    public static final List<Counter> PATHS = List.of(
            Counter.RING_MESSAGES,
            Counter.SEND_MESSAGES,
            Counter.GET_MESSAGES,
            Counter.PUT_MESSAGES,
            Counter.COPY_MESSAGES);

    private static final int BYTES = (3 + PATHS.size()) * Long.BYTES;

    byte[] toBytes() {
        ByteBuffer fields = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        fields.putLong(verified).putLong(hash).putLong(elapsedNanos);
        sent.forEach(fields::putLong);
        return fields.array();
    }

    static Share of(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw new Failure("the peer's result has " + bytes.length + " bytes, not " + BYTES);
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new Share(
                fields.getLong(),
                fields.getLong(),
                fields.getLong(),
                Stream.generate(fields::getLong).limit(PATHS.size()).toList());
    }
}
